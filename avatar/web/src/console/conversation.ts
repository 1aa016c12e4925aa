import { element } from "../shared/dom";
import type { Line } from "./api";

/** The lines of a visit, scrolled to the newest whenever they change or come into view. */
export class Conversation {
  readonly node = element("div", { className: "lines", role: "log", tabIndex: 0 });
  private shown = "";

  constructor(label: string) {
    this.node.ariaLabel = label;
    // A hidden element cannot be scrolled, and the page's font may wrap the lines anew.
    new ResizeObserver(() => this.showNewest()).observe(this.node);
  }

  show(lines: Line[]): void {
    if (JSON.stringify(lines) === this.shown) return;
    this.shown = JSON.stringify(lines);
    this.node.replaceChildren(...lines.map(lineView));
    this.showNewest();
    void document.fonts.ready.then(() => this.showNewest());
  }

  private showNewest(): void {
    this.node.scrollTop = this.node.scrollHeight;
  }
}

function lineView({ who, text }: Line): HTMLElement {
  const speaker = element("span", { className: "unseen" }, `${who}: `);
  return element("p", { className: `line ${who}` }, speaker, text);
}
