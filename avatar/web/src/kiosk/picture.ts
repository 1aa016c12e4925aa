import { element } from "../shared/dom";

/** A file of the kiosk's pictures folder. One that cannot be loaded leaves no gap. */
export function pictureView(name: string | null | undefined, alt: string): HTMLElement | null {
  if (!name) return null;
  const src = `pictures/${name.split("/").map(encodeURIComponent).join("/")}`;
  const image = element("img", { className: "picture", src, alt });
  image.addEventListener("error", () => image.remove());
  return image;
}
