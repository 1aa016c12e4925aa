import qrcode from "qrcode-generator";

const QUIET_MODULES = 4; // The margin that the QR standard asks for.

/** A picture of `text` as a QR code, or null if it is too long for one. */
export function qrAddress(text: string): string | null {
  const code = qrcode(0, "M");
  // The library takes one byte from each character.
  code.addData(Array.from(new TextEncoder().encode(text), (b) => String.fromCharCode(b)).join(""));
  try {
    code.make();
  } catch {
    return null;
  }
  const svg = code.createSvgTag({ cellSize: 1, margin: QUIET_MODULES, scalable: true });
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

/** Only http and https: other schemes can run a script or start a program. */
export function webAddress(text: string): URL | null {
  try {
    return /^\s*https?:\/\//i.test(text) ? new URL(text) : null;
  } catch {
    return null;
  }
}
