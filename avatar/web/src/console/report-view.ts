import { byId, element, setText } from "../shared/dom";
import { call, type Item, type Report } from "./api";
import { teachButtons } from "./teach-view";
import { LEVELS, share } from "./wording";

const period = byId<HTMLSelectElement>("period");
const query = () => (period.value ? `?days=${period.value}` : "");
let shown = "";

export async function showReport(): Promise<void> {
  const asked = query();
  const text = await (await call("GET", `report${asked}`)).text();
  if (asked !== query() || text === shown) return;
  shown = text;
  const report: Report = JSON.parse(text);
  setText(byId("asked"), report.asked.toLocaleString());
  setText(byId("answered"), share(report.answered, report.asked));
  setText(byId("missed"), (report.asked - report.answered).toLocaleString());
  const levels = report.levels.map(({ name, count }) => ({ name: LEVELS[name] ?? name, count }));
  byId("levels").replaceChildren(...bars(levels));
  byId("answers").replaceChildren(...bars(report.answers));
  byId("unanswered").replaceChildren(...report.unanswered.map(groupView));
  byId("not-kept").hidden = report.keep_unanswered_days > 0;
}

export async function downloadReport(): Promise<void> {
  const href = URL.createObjectURL(await (await call("GET", `report.csv${query()}`)).blob());
  element("a", { href, download: "questions.csv" }).click();
  URL.revokeObjectURL(href);
}

function bars(items: Item[]): HTMLElement[] {
  return items.map(({ name, count }) => {
    const row = counted(count, element("span", {}, name));
    row.style.setProperty("--share", share(count, items[0]?.count ?? 1));
    return row;
  });
}

function groupView({ count, questions }: Report["unanswered"][number]): HTMLElement {
  const [first, ...others] = questions.map(({ name }) => name);
  const wordings = others.map((name) => element("p", { className: "facts" }, name));
  const teach = element("footer", {}, ...teachButtons({ question: first ?? "" }));
  return counted(count, element("div", {}, first, ...wordings, teach));
}

function counted(count: number, label: HTMLElement): HTMLElement {
  return element("li", {}, label, element("b", {}, count.toLocaleString()));
}
