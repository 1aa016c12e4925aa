const WITHIN_MS = 600; // A little over the half second that desktops allow a double click.
const WITHIN_PX = 40; // A fingertip.

/** A button acts once for a double tap, whatever it has turned into or uncovered meanwhile. */
export function ignoreDoubleTaps(): void {
  let last: MouseEvent | undefined;
  const repeats = (event: MouseEvent) => {
    if (!last || event.timeStamp - last.timeStamp > WITHIN_MS) return false;
    const byKeyboard = event.detail === 0 || last.detail === 0;
    if (byKeyboard) return event.target === last.target;
    return Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < WITHIN_PX;
  };
  const onClick = (event: MouseEvent) => {
    if (repeats(event)) {
      event.preventDefault();
      event.stopPropagation();
      last = event;
    } else {
      last = (event.target as Element).closest("button") ? event : undefined;
    }
  };
  addEventListener("click", onClick, { capture: true });
  // This is what would focus a text box, and so bring up a keyboard.
  addEventListener("mousedown", (event) => repeats(event) && event.preventDefault());
  addEventListener("input", () => {
    last = undefined;
  });
}
