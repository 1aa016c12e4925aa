import { byId, element, setText } from "../shared/dom";
import { type Call, call, type Live, type Session } from "./api";
import { Conversation } from "./conversation";
import { type Row, Rows } from "./rows";
import { SessionView } from "./session-view";
import { teachButtons } from "./teach-view";
import { duration } from "./wording";

type Screens = Map<string, SessionView>;

/** Agents, sessions and calls for staff. `changed` asks for a fresh look at them. */
export function liveView(changed: () => void): (live: Live) => void {
  const screens: Screens = new Map();
  const byItsId = ({ id }: { id: string }) => id;
  const agents = new Rows<[string, number]>(([name]) => name, agentRow);
  const sessions = new Rows<Session>(byItsId, ({ id, name }) => {
    const view = new SessionView(id, name, changed);
    screens.set(id, view);
    byId("sessions").append(view.node);
    return view;
  });
  const handovers = new Rows<Call>(byItsId, (item) => callRow(item, false, screens, changed));
  const alerts = new Rows<Call>(byItsId, (item) => callRow(item, true, screens, changed));
  const confirmed = new Rows<Call>(byItsId, (item) => confirmedRow(item, changed));
  return (live) => {
    document.title = title(live);
    setText(byId("name"), live.kiosk);
    setText(byId("content-error"), live.content_fault);
    byId("content-fault").hidden = !live.content_fault;
    byId("urgent").hidden = live.alerts.length === 0;
    agents.show(Object.entries(live.agents));
    sessions.show(live.sessions);
    for (const [id, { node }] of screens) if (!node.isConnected) screens.delete(id);
    handovers.show(live.handovers.toReversed());
    confirmed.show(live.confirmed.toReversed());
    alerts.show(live.alerts.toReversed());
  };
}

function title({ alerts, handovers, content_fault, kiosk }: Live): string {
  const waiting = handovers.filter(({ answered }) => !answered).length;
  const parts = [
    alerts.length > 0 && `URGENT (${alerts.length})`,
    content_fault && "Content error",
    `${waiting ? `(${waiting}) ` : ""}${kiosk}`,
    "Console",
  ];
  return parts.filter(Boolean).join(" · ");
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

function callRow(first: Call, urgent: boolean, screens: Screens, changed: () => void): Row<Call> {
  const { id, session, visit } = first;
  const words = element("h3");
  const facts = element("p", { className: "facts" });
  const conversation = new Conversation(`Conversation that led to ${urgent ? "alert" : "request"}`);
  const summary = element("summary", {}, "The conversation");
  const details = element("details", { open: urgent }, summary, conversation.node);
  const onclick = () => screens.get(session)?.replyTo(visit);
  const reply = element("button", { className: "primary", onclick }, "Reply");
  const dismiss = () => call("DELETE", `calls/${id}`).then(changed, changed);
  const spoken = element("span", { className: "tag good" }, "Answered by staff");
  const taught = element("span", { className: "tag good" }, "Taught");
  const teach = element("footer", {}, ...teachButtons({ question: first.question, call: id }));
  const prefix = element("span", { className: "unseen" }, "Urgent: ");
  const node = element(
    "article",
    { className: `panel ${urgent ? "alert" : "handover"}` },
    urgent ? element("div", { role: "alert" }, prefix, words) : words,
    facts,
    details,
    element(
      "footer",
      {},
      reply,
      element("button", { onclick: dismiss }, "Dismiss"),
      spoken,
      taught,
    ),
    !(urgent || first.private) && teach,
  );
  byId(urgent ? "alerts" : "handovers").prepend(node);
  if (urgent) byId("urgent").scrollIntoView({ block: "nearest" });
  return {
    node,
    update({ age_s, question, lines, screen, answered, taught: isTaught }) {
      const present = screens.get(session)?.visit === visit;
      setText(words, question || "Someone called for help.");
      const ended = present ? "" : " · the visit has ended";
      setText(facts, `Asked ${duration(age_s)} ago · ${screen}${ended}`);
      conversation.show(lines);
      details.hidden = lines.length === 0;
      reply.hidden = !present;
      spoken.hidden = !answered;
      taught.hidden = !isTaught;
      teach.hidden = isTaught;
      node.classList.toggle("answered", answered);
    },
  };
}

function confirmedRow({ id, question, answers }: Call, changed: () => void): Row<Call> {
  const facts = element("p", { className: "facts" });
  const taught = element("span", { className: "tag good" }, "Taught");
  const buttons = teachButtons({ question, call: id, row: answers[0] });
  const onclick = () => call("DELETE", `calls/${id}`).then(changed, changed);
  const footer = element(
    "footer",
    {},
    ...buttons,
    element("button", { onclick }, "Dismiss"),
    taught,
  );
  const words = element("h4", {}, question);
  const node = element("article", { className: "panel confirmed" }, words, facts, footer);
  byId("confirmed").prepend(node);
  return {
    node,
    update(item) {
      setText(facts, `Meant “${answers[0]}” · ${duration(item.age_s)} ago · ${item.screen}`);
      taught.hidden = !item.taught;
      for (const button of buttons) button.hidden = item.taught;
    },
  };
}
