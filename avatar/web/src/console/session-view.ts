import { element, setText } from "../shared/dom";
import { call, type Session } from "./api";
import { lineView, type Row } from "./rows";
import { duration } from "./wording";

/** One screen's conversation, with the controls to speak through its avatar. */
export class SessionView implements Row<Session> {
  readonly node: HTMLElement;
  private readonly state = element("span", { className: "tag" });
  private readonly facts = element("p", { className: "facts" });
  private readonly lines = element("div", { className: "lines", role: "log", tabIndex: 0 });
  private readonly box = element("input", { placeholder: "Words for the avatar to say" });
  private readonly control = element("button", { type: "button" });
  private readonly problem = element("p", { className: "problem", role: "alert" });
  private shownLines = "";

  constructor(
    private readonly id: string,
    private readonly changed: () => void,
  ) {
    this.box.ariaLabel = this.box.placeholder;
    this.lines.ariaLabel = `Conversation in session ${id}`;
    const stop = element("button", { type: "button", onclick: () => this.send("stop") }, "Stop");
    const say = element("button", { className: "primary" }, "Say");
    const form = element("form", { onsubmit: (e) => this.say(e) }, this.box, say, stop);
    const title = element("div", {}, element("h3", {}, `Session ${id}`), this.facts);
    const header = element("header", {}, title, this.state, this.control);
    this.node = element("article", { className: "panel session" }, header, this.lines, form);
    this.node.append(this.problem);
    this.box.id = `say-${id}`;
  }

  update(session: Session): void {
    const { taken_over, people, camera, down } = session;
    const facts = [
      `Open for ${duration(session.age_s)}`,
      camera ? `${people} ${people === 1 ? "person" : "people"} in view` : "no camera",
      down.length > 0 && `without ${down.join(", ")}`,
      taken_over && "you have taken over",
    ];
    setText(this.facts, facts.filter(Boolean).join(" · "));
    setText(this.state, session.state);
    this.state.classList.toggle("good", session.state !== "idle");
    setText(this.control, taken_over ? "Give back" : "Take over");
    this.control.onclick = () => this.send(taken_over ? "give_back" : "take_over");
    this.node.classList.toggle("taken", taken_over);
    if (JSON.stringify(session.lines) === this.shownLines) return;
    this.shownLines = JSON.stringify(session.lines);
    this.lines.replaceChildren(...session.lines.map(lineView));
    this.lines.scrollTop = this.lines.scrollHeight;
  }

  private async say(event: Event): Promise<void> {
    event.preventDefault();
    const text = this.box.value;
    // The operator may be typing the next sentence by the time this one is accepted.
    this.box.value = "";
    if (!(await this.send("say", text))) this.box.value ||= text;
  }

  private async send(command: string, text?: string): Promise<boolean> {
    try {
      await call("POST", `sessions/${encodeURIComponent(this.id)}`, { command, text });
      setText(this.problem, "");
      return true;
    } catch (error) {
      setText(this.problem, (error as Error).message);
      return false;
    } finally {
      this.changed();
    }
  }
}
