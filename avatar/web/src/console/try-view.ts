import { byId, element } from "../shared/dom";
import { call, type Tried } from "./api";
import { teachButtons } from "./teach-view";
import { LEVELS, share } from "./wording";

/** The box in which staff see what a visitor would be told, and why. */
export function setUpTrying(): void {
  let begun = 0;
  byId("try").onsubmit = async (event) => {
    event.preventDefault();
    const [attempt, question] = [++begun, byId<HTMLInputElement>("try-question").value];
    const wait = "Trying… The first try after a change takes some seconds.";
    byId("tried").replaceChildren(element("p", { className: "facts" }, wait));
    const result = await call("POST", "try", { question })
      .then(async (response) => triedView(question, await response.json()))
      .catch((error: Error) => [element("p", { className: "problem" }, error.message)]);
    if (attempt === begun) byId("tried").replaceChildren(...result);
  };
}

function triedView(question: string, tried: Tried): HTMLElement[] {
  const { text, answers, asks, level, confidence, steps } = tried;
  const facts = [
    asks.length ? "Asked back" : (LEVELS[level] ?? level),
    [...answers, ...asks].join(", "),
    `confidence ${share(confidence, 1)}`,
  ];
  return [
    element("p", {}, text),
    element("p", { className: "facts" }, facts.filter(Boolean).join(" · ")),
    element("ol", { className: "facts" }, ...steps.map((step) => element("li", {}, step))),
    element("footer", {}, ...teachButtons({ question, row: asks[0] ?? answers[0] })),
  ];
}
