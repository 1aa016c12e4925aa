import { element, setText } from "../shared/dom";
import { call, type Session, VisitChanged } from "./api";
import { Conversation } from "./conversation";
import type { Row } from "./rows";
import { duration } from "./wording";

const STALE = "The visitor has changed, so this reply will not be said. Delete it to start anew.";

/** One screen's conversation, with the controls to speak through its avatar. */
export class SessionView implements Row<Session> {
  readonly node: HTMLElement;
  /** The one on show, or 0 for none. */
  visit = 0;
  /** The visit for which the words in the box were begun. They are said in no other. */
  private draftVisit?: number;
  private readonly state = element("span", { className: "tag" });
  private readonly facts = element("p", { className: "facts" });
  private readonly conversation: Conversation;
  private readonly box = element("input", { placeholder: "Words for the avatar to say" });
  private readonly control = element("button", { type: "button" });
  private readonly problem = element("p", { className: "problem", role: "alert" });

  constructor(
    private readonly id: string,
    name: string,
    private readonly changed: () => void,
  ) {
    const { box } = this;
    this.conversation = new Conversation(`Conversation on ${name}`);
    const onclick = () => this.send("stop", this.visit);
    const stop = element("button", { type: "button", onclick }, "Stop");
    const say = element("button", { className: "primary" }, "Say");
    const form = element("form", { onsubmit: (e) => this.say(e) }, box, say, stop);
    const title = element("div", {}, element("h3", { title: `Session ${id}` }, name), this.facts);
    const header = element("header", {}, title, this.state, this.control);
    this.node = element("article", { className: "panel session" }, header, this.conversation.node);
    this.node.append(form, this.problem);
    Object.assign(box, { id: `say-${id}`, ariaLabel: box.placeholder, autocomplete: "off" });
    box.onbeforeinput = () => {
      const replacesAll = box.selectionStart === 0 && box.selectionEnd === box.value.length;
      if (box.value && replacesAll) this.setDraftVisit(undefined);
    };
    box.oninput = () => this.setDraftVisit(box.value ? (this.draftVisit ?? this.visit) : undefined);
    box.onblur = () => box.value || this.setDraftVisit(undefined);
  }

  replyTo(visit: number): void {
    if (!this.box.value) this.setDraftVisit(visit);
    this.box.focus();
  }

  update(session: Session): void {
    const { taken_over, people, camera, down, visit } = session;
    const facts = [
      `Open for ${duration(session.age_s)}`,
      camera ? `${people} ${people === 1 ? "person" : "people"} in view` : "no camera",
      down.length > 0 && `without ${down.join(", ")}`,
      taken_over && "you have taken over",
    ];
    this.visit = visit;
    this.setDraftVisit(this.draftVisit === 0 && session.begun_by_staff ? visit : this.draftVisit);
    setText(this.facts, facts.filter(Boolean).join(" · "));
    setText(this.state, session.state);
    this.state.classList.toggle("good", session.state !== "idle");
    setText(this.control, taken_over ? "Give back" : "Take over");
    this.control.onclick = () => this.send(taken_over ? "give_back" : "take_over", visit);
    this.node.classList.toggle("taken", taken_over);
    this.conversation.show(session.lines);
  }

  /** A stale draft stays, for if it were wiped mid-sentence its end would reach the next visitor. */
  private setDraftVisit(visit: number | undefined): void {
    this.draftVisit = visit;
    if ((visit ?? this.visit) !== this.visit) setText(this.problem, STALE);
    else if (this.problem.textContent === STALE) setText(this.problem, "");
  }

  private async say(event: Event): Promise<void> {
    event.preventDefault();
    const [text, visit] = [this.box.value, this.draftVisit ?? this.visit];
    // The operator may be typing the next sentence by the time this one is accepted.
    this.box.value = "";
    this.setDraftVisit(undefined);
    const error = await this.send("say", visit, text);
    if (error && !(error instanceof VisitChanged) && text && !this.box.value) {
      this.box.value = text;
      this.setDraftVisit(visit);
    }
  }

  private async send(command: string, visit: number, text?: string): Promise<Error | undefined> {
    try {
      await call("POST", `sessions/${encodeURIComponent(this.id)}`, { command, visit, text });
      setText(this.problem, "");
      return undefined;
    } catch (error) {
      setText(this.problem, (error as Error).message);
      return error as Error;
    } finally {
      this.changed();
    }
  }
}
