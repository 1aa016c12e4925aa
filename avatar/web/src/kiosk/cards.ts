import type { AvatarClient, Card, Choice } from "../client";
import { byId, element } from "../shared/dom";
import { qrAddress } from "./qr";
import type { Requests } from "./requests";
import type { Visit } from "./visit";
import type { Words } from "./words";

const HINT = "hint"; // The card for someone whom the camera cannot see.

/** Cards in a row, and a button for each choice that has no card. */
export function showCards(
  client: AvatarClient,
  visit: Visit,
  requests: Requests,
  words: Words,
): void {
  const show = (cards: Card[], choices: Choice[]) => {
    const select = (id: string) => () => requests.send({ type: "select", id });
    const cardViews = cards.map((card) => {
      if (card.id === HINT && cards.length === 1 && choices.length === 0)
        return hintView(card, words);
      const choice = choices.find(({ id }) => id === card.id);
      const content = [badge(choice), ...cardContent(card, words)];
      return choice || cards.length > 1
        ? element("button", { className: "card", onclick: select(card.id) }, ...content)
        : element("div", { className: "card" }, ...content);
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
    // Otherwise someone at the keyboard is thrown back to the top of the page.
    if (hadFocus) byId("shown").focus();
  };
  client.on("show", ({ cards, choices }) => show(cards, choices));
  visit.onEnd(() => show([], []));
}

function hintView(card: Card, words: Words): HTMLElement {
  return element("div", { className: "hint-card" }, ...cardContent(card, words));
}

function badge(choice?: Choice): HTMLElement | null {
  return choice?.number ? element("span", { className: "badge" }, String(choice.number)) : null;
}

function cardContent({ title, text, picture, qr }: Card, words: Words) {
  const code = qr && qrAddress(qr);
  const src = `pictures/${picture?.split("/").map(encodeURIComponent).join("/")}`;
  const image = picture ? element("img", { className: "picture", src, alt: title ?? "" }) : null;
  image?.addEventListener("error", () => image.remove());
  return [
    image,
    element(
      "span",
      { className: "card-words" },
      title && element("strong", {}, title),
      text && element("span", {}, text),
    ),
    code && element("img", { className: "code", src: code, alt: `${words.code}: ${qr}` }),
  ];
}
