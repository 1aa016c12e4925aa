import type { AvatarClient } from "../client";
import { byId, element, setText } from "../shared/dom";
import type { Config, Language } from "./config";
import type { Words } from "./words";

/** The visit's language, which the engine decides, and the buttons that ask for another. */
export class Languages {
  private code: string;
  private readonly listeners: ((language: Language) => void)[] = [];

  constructor(
    private all: Config["languages"],
    client: AvatarClient,
  ) {
    this.code = all[0].code;
    const button = ({ code, name }: Language) => {
      const onclick = () => client.responsive && client.send({ type: "language", language: code });
      return element("button", { type: "button", lang: code, onclick }, name);
    };
    if (all.length > 1) byId("languages").replaceChildren(...all.map(button));
    byId("languages").hidden = all.length === 1;
    client.on("language", ({ language }) => this.change(language));
    // Each connection is a new session, which begins in the default.
    client.on("connection", () => this.change(all[0].code));
    this.follow(showWords);
  }

  get current(): Language {
    return this.all.find(({ code }) => code === this.code) ?? this.all[0];
  }

  /** The listener is called at once, and on every change. */
  follow(listener: (language: Language) => void): void {
    this.listeners.push(listener);
    listener(this.current);
  }

  /** The same languages, with newer suggestions. */
  renew(all: Config["languages"]): void {
    this.all = all;
    this.change(this.code);
  }

  private change(code: string): void {
    this.code = code;
    for (const listener of this.listeners) listener(this.current);
  }
}

function showWords({ code, words }: Language): void {
  document.documentElement.lang = code;
  for (const node of document.querySelectorAll<HTMLElement>("[data-word]")) {
    setText(node, words[node.dataset.word as keyof Words]);
  }
  byId("caption").ariaLabel = words.answer;
  byId("languages").ariaLabel = words.language;
  byId<HTMLInputElement>("question").placeholder = words.question;
  for (const button of byId("languages").querySelectorAll("button")) {
    button.ariaPressed = String(button.lang === code);
  }
}
