import { byId, element, setText } from "../shared/dom";
import { call, type Handover, type Live, type Session } from "./api";
import { lineView, type Row, Rows } from "./rows";
import { SessionView } from "./session-view";
import { duration } from "./wording";

/** Agents, sessions and hand-over requests. `changed` asks for a fresh look at them. */
export function liveView(changed: () => void): (live: Live) => void {
  const agents = new Rows<[string, number]>(([name]) => name, agentRow);
  const sessions = new Rows<Session>(
    ({ id }) => id,
    ({ id }) => {
      const view = new SessionView(id, changed);
      byId("sessions").append(view.node);
      return view;
    },
  );
  const handovers = new Rows<Handover>(
    ({ number }) => number,
    (handover) => handoverRow(handover, changed),
  );
  return (live) => {
    const waiting = live.handovers.length;
    document.title = `${waiting ? `(${waiting}) ` : ""}${live.kiosk} · Console`;
    setText(byId("name"), live.kiosk);
    agents.show(Object.entries(live.agents));
    sessions.show(live.sessions);
    handovers.show(live.handovers.toReversed());
  };
}

function agentRow(): Row<[string, number]> {
  const node = byId("agents").appendChild(element("li"));
  return {
    node,
    update([name, workers]) {
      node.className = workers ? "tag good" : "tag bad";
      setText(node, workers ? `${name}${workers > 1 ? ` × ${workers}` : ""}` : `${name} is down`);
    },
  };
}

function handoverRow(handover: Handover, changed: () => void): Row<Handover> {
  const box = () => document.getElementById(`say-${handover.session}`);
  const facts = element("p", { className: "facts" });
  const reply = element("button", { className: "primary", onclick: () => box()?.focus() }, "Reply");
  const dismiss = () => call("DELETE", `handovers/${handover.number}`).then(changed, changed);
  const node = element(
    "article",
    { className: "panel handover" },
    element("h3", {}, handover.question),
    facts,
    handover.lines.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, "The conversation"),
        element("div", { className: "lines" }, ...handover.lines.map(lineView)),
      ),
    element("footer", {}, reply, element("button", { onclick: dismiss }, "Dismiss")),
  );
  byId("handovers").prepend(node);
  return {
    node,
    update({ age_s, session }) {
      reply.hidden = !box();
      setText(facts, `Asked ${duration(age_s)} ago · session ${session}${box() ? "" : ", ended"}`);
    },
  };
}
