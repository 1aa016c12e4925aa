import { byId, element, setText } from "../shared/dom";
import { call, type StaffCall } from "./api";
import { type Row, Rows } from "./rows";

const REASONS = { urgent: "Urgent", person: "A visitor asks for a person" };
const STATES = {
  open: "",
  called: "Staff have been notified.",
  unreachable: "The notification did not get through.",
};

/** Calls for staff that nobody has taken yet. Gives the step that refreshes them. */
export function staffView(): () => Promise<void> {
  const rows = new Rows<StaffCall>(
    ({ id }) => id,
    (item) => staffRow(item, refresh),
  );
  async function refresh(): Promise<void> {
    const { alerts }: { alerts: StaffCall[] } = await (await call("GET", "alerts")).json();
    const waiting = alerts.filter(({ reason, state }) => reason in REASONS && state in STATES);
    byId("staff").hidden = waiting.length === 0;
    rows.show(waiting.toReversed());
  }
  return refresh;
}

function staffRow(item: StaffCall, refresh: () => Promise<void>): Row<StaffCall> {
  const time = new Date(item.at).toLocaleTimeString([], { timeStyle: "short" });
  const facts = element("p", { className: "facts" });
  const problem = element("p", { className: "problem", role: "alert" });
  const button = element("button", { type: "button", className: "primary" }, "On my way");
  button.onclick = () =>
    call("POST", `alerts/${item.id}/acknowledge`)
      .then(refresh)
      .catch((error: Error) => setText(problem, error.message));
  const heading = element("h3", {}, REASONS[item.reason as keyof typeof REASONS]);
  const footer = element("footer", {}, button);
  const node = element("article", { className: "panel" }, heading, facts, footer, problem);
  byId("staff-calls").prepend(node);
  return {
    node,
    update: ({ state }) => setText(facts, `At ${time}. ${STATES[state as keyof typeof STATES]}`),
  };
}
