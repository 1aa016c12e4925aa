import type { AvatarClient } from "../client";
import { byId, element } from "../shared/dom";
import type { Config } from "./config";
import { pictureView } from "./picture";
import type { Visit } from "./visit";

// A touch usually begins a visit, whose end brings the slides back. An engine that is down cannot.
const UNTOUCHED_MS = 60_000;

/** The kiosk's slides, shown in turn while nobody is there. */
export function showSlides(client: AvatarClient, visit: Visit, { slides, slideMs }: Config): void {
  if (slides.length === 0) return;
  const screen = byId("slides");
  const views = slides.map(({ picture, description, text }) =>
    element(
      "div",
      { className: "slide" },
      pictureView(picture, description),
      text && element("p", {}, text),
    ),
  );
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  let place = -1;
  let visiting = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const next = () => {
    place = (place + 1) % views.length;
    for (const [index, view] of views.entries()) view.hidden = index !== place;
    screen.hidden = false;
    clearTimeout(timer);
    if (!reducedMotion.matches) timer = setTimeout(next, slideMs);
  };
  const leave = () => {
    screen.hidden = true;
    clearTimeout(timer);
    if (!visiting) timer = setTimeout(next, UNTOUCHED_MS);
  };

  client.on("visit.begin", () => {
    visiting = true;
    leave();
  });
  visit.onEnd(() => {
    visiting = false;
    next();
  });
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, leave, true);
  screen.replaceChildren(...views);
  next();
}
