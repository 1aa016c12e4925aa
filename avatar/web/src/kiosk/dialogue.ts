import type { AvatarClient, Speech } from "../client";
import { byId, element } from "../shared/dom";
import type { Visit } from "./visit";

const FOLLOW_EVERY_MS = 50;

/** How many words have been begun. With no sound to follow, all of them. */
export function wordsBegun(speech: Speech | null): number {
  if (!speech?.words.length) return Infinity;
  return speech.words.filter((word) => word.start_ms < speech.positionMs).length;
}

/** What the visitor said, and the caption, whose words darken as they are spoken. */
export class Dialogue {
  private readonly caption = byId("caption");
  private words: HTMLElement[] = [];
  private utterance = -1;
  private begun = -1;
  /** Whether the visitor's words on the screen are still waiting for their reply. */
  private unanswered = false;
  /** What was on show when a fault left the engine unable to notice that its visitor has gone. */
  private unwatched: number | null = null;

  constructor(
    private readonly client: AvatarClient,
    visit: Visit,
  ) {
    client.on("transcript", ({ text }) => this.showHeard(text));
    client.on("speech.start", ({ utterance, text, language }) => {
      this.caption.lang = language ?? document.documentElement.lang;
      this.begin(utterance, text);
    });
    client.on("speech.text", ({ utterance, text }) => {
      if (utterance === this.utterance) this.add(text);
    });
    visit.onEnd(() => this.clear());
    let watched = false;
    client.on("status", ({ camera, down }) => {
      const blind = down.includes("vision") || down.includes("arbitrator");
      if (watched && blind) this.unwatched = this.utterance;
      watched = camera && !blind;
    });
    setInterval(() => this.follow(), FOLLOW_EVERY_MS);
  }

  showHeard(text: string): void {
    byId("heard-words").textContent = text;
    byId("heard").hidden = !text;
    this.unanswered = true;
  }

  private begin(utterance: number, text: string): void {
    if (!this.unanswered) this.showHeard("");
    this.unanswered = false;
    this.utterance = utterance;
    this.words = [];
    this.caption.replaceChildren();
    this.caption.scrollTo({ top: 0, behavior: "instant" });
    this.add(text);
  }

  private add(text: string): void {
    for (const word of text.split(/\s+/).filter(Boolean)) {
      if (this.words.length) this.caption.append(" ");
      this.words.push(this.caption.appendChild(element("span", {}, word)));
    }
    this.begun = -1;
    byId("welcome").hidden = this.words.length > 0;
    this.caption.hidden = this.words.length === 0;
  }

  private clear(): void {
    this.showHeard("");
    this.begin(-1, "");
    this.unwatched = null;
  }

  private follow(): void {
    if (this.utterance === this.unwatched && !this.client.speech()?.playing) this.clear();
    if (this.words.length === 0) return;
    const begun = wordsBegun(this.client.speech());
    if (begun === this.begun) return;
    this.begun = begun;
    for (const [index, word] of this.words.entries()) word.className = index < begun ? "" : "ahead";
    const current = this.words[begun - 1];
    if (current) this.caption.scrollTo({ top: current.offsetTop - this.caption.clientHeight / 2 });
  }
}
