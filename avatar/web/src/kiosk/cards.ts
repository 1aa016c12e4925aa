import type { AvatarClient, Card, Choice } from "../client";
import { byId, element } from "../shared/dom";
import type { Languages } from "./languages";
import { pictureView } from "./picture";
import { qrAddress, webAddress } from "./qr";
import type { Requests } from "./requests";
import type { Visit } from "./visit";
import type { Words } from "./words";

const HINT = "hint"; // The card for someone whom the camera cannot see.

/** Cards in a row, and a button for each choice that has no card. */
export function showCards(
  client: AvatarClient,
  visit: Visit,
  requests: Requests,
  languages: Languages,
): void {
  const show = (cards: Card[], choices: Choice[]) => {
    const { words } = languages.current;
    const select = (id: string) => () => requests.send({ type: "select", id });
    const cardViews = cards.map((card) => {
      if (card.id === HINT && cards.length === 1 && choices.length === 0)
        return hintView(card, words);
      const choice = choices.find(({ id }) => id === card.id);
      const content = [badge(choice), ...cardContent(card, words)];
      const face =
        choice || cards.length > 1
          ? element("button", { className: "card-face", onclick: select(card.id) }, ...content)
          : element("div", { className: "card-face" }, ...content);
      return element("div", { className: "card" }, face, link(card));
    });
    const buttons = choices
      .filter((choice) => !cards.some(({ id }) => id === choice.id))
      .map((choice) =>
        element(
          "button",
          { className: "choice primary", onclick: select(choice.id) },
          badge(choice),
          choice.label,
        ),
      );
    const hadFocus = byId("shown").contains(document.activeElement);
    byId("cards").replaceChildren(...cardViews);
    byId("choices").replaceChildren(...buttons);
    // With no button in it, the keyboard could not scroll a long card.
    byId("shown").tabIndex = byId("shown").querySelector("div.card-face") ? 0 : -1;
    byId("shown").scrollTop = 0;
    // Otherwise someone at the keyboard is thrown back to the top of the page.
    if (hadFocus) byId("shown").focus();
  };
  client.on("show", ({ cards, choices }) => show(cards, choices));
  visit.onEnd(() => show([], []));
}

function hintView(card: Card, words: Words): HTMLElement {
  return element("div", { className: "hint-card" }, ...cardContent(card, words));
}

/** A phone cannot scan its own screen. */
function link({ qr }: Card): HTMLElement | null {
  const url = webAddress(qr ?? "");
  if (!url) return null;
  const properties = { href: url.href, target: "_blank", rel: "noopener noreferrer" };
  return element("a", { className: "card-link primary", ...properties }, url.host);
}

function badge(choice?: Choice): HTMLElement | null {
  return choice?.number ? element("span", { className: "badge" }, String(choice.number)) : null;
}

function cardContent({ title, text, picture, qr }: Card, words: Words) {
  const code = qr && qrAddress(qr);
  return [
    pictureView(picture, title ?? ""),
    element(
      "span",
      { className: "card-words" },
      title && element("strong", {}, title),
      text && element("span", {}, text),
    ),
    code && element("img", { className: "code", src: code, alt: `${words.code}: ${qr}` }),
  ];
}
