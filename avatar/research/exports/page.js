// Draws a replay from the data beside it. Text only ever enters the page as text nodes.

const TINTS = {
  vision: "#bfe6c8",
  voice: "#bcdcf7",
  nlp: "#dccbf5",
  arbitrator: "#fbd9a5",
  speaker: "#f8c6d6",
  hearing: "#8fc3ee",
  understanding: "#c3a8ec",
  waiting: "#f6c271",
  thinking: "#9bd6a9",
  synthesis: "#f2a3bd",
  delivery: "#c3c9d4",
};
const TICK_PX = 50; // Room for a label.
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const film = byId("film");
const events = new Map(data.events.map((event) => [event.fields.id, event]));
const durationMs = Math.max(data.durationMs, 1) * 1.01; // Room for the last mark.

const seconds = (ms) => `${((ms - data.startMs) / 1000).toFixed(2)} s`;
const percent = (ms) => `${(100 * ms) / durationMs}%`;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function tinted(element, name) {
  element.style.setProperty("--tint", Object.hasOwn(TINTS, name) ? TINTS[name] : "#d9dde5");
  return element;
}

/** A button that selects the event `id`. */
function selector(id, className, ...children) {
  const button = make("button", className, ...children);
  button.dataset.event = id;
  return button;
}

function drawLanes() {
  byId("lanes").append(make("div", "lane", make("div", "name"), make("div", "track ruler")));
  for (const [tier, annotations] of Object.entries(data.tiers)) {
    const track = make("div", "track");
    for (const { event, text, start_ms, end_ms } of annotations) {
      const label = text || events.get(event)?.saying?.words || "";
      const mark = selector(event, "mark", label);
      mark.title = label;
      mark.style.left = percent(start_ms);
      mark.style.width = percent(end_ms - start_ms);
      track.append(mark);
    }
    const lane = make("div", "lane", make("div", "name", tier), track);
    byId("lanes").append(tinted(lane, tier.split(":")[0]));
  }
  const divergence = data.differences.find(({ note }) => note);
  if (divergence) {
    const shade = make("div", "beyond");
    shade.style.setProperty("--at", (divergence.atMs - data.startMs) / durationMs);
    byId("lanes").append(shade);
  }
}

function zoom() {
  const factor = 2 ** byId("zoom").valueAsNumber;
  byId("lanes").style.width = `${100 * factor}%`;
  const room = Math.max(2, (byId("scroller").clientWidth - document.querySelector(".name").offsetWidth) / TICK_PX);
  const stepS = TICKS_S.find((step) => step * 1000 * room * factor >= durationMs) ?? 3600;
  const ruler = document.querySelector(".ruler");
  ruler.replaceChildren();
  for (let n = 0; n * stepS * 1000 < durationMs; n++) {
    const tick = make("span", "tick", `${Number((n * stepS).toFixed(1))} s`);
    tick.style.left = percent(n * stepS * 1000);
    ruler.append(tick);
  }
  movePlayhead();
}

function movePlayhead() {
  const [playhead, scroller] = [byId("playhead"), byId("scroller")];
  playhead.style.setProperty("--at", Math.min(1, (film.currentTime * 1000) / durationMs));
  const x = playhead.offsetLeft - scroller.scrollLeft;
  if (x < document.querySelector(".name").offsetWidth || x > scroller.clientWidth) {
    scroller.scrollLeft = playhead.offsetLeft - scroller.clientWidth / 2;
  }
}

function followFilm() {
  movePlayhead();
  if (!film.paused) requestAnimationFrame(followFilm);
}

function drawTurns() {
  const turns = data.turns.filter(({ replyMs }) => replyMs !== null);
  const longestMs = turns.reduce((most, { replyMs }) => Math.max(most, replyMs), 1);
  for (const stage of data.stages) byId("legend").append(tinted(make("li", "", stage), stage));
  for (const { decision, text, level, replyMs, stagesMs } of turns) {
    const bar = make("span", "stages");
    for (const [stage, ms] of Object.entries(stagesMs)) {
      const part = tinted(make("span", "", ms / longestMs > 0.07 ? ms : ""), stage);
      part.title = `${stage}: ${ms} ms`;
      part.style.width = `${(100 * ms) / longestMs}%`;
      bar.append(part);
    }
    const title = text ? `“${text}”` : events.get(decision).fields.rule;
    const total = make("span", "soft", ` ${replyMs} ms${level ? ` · ${level}` : ""}`);
    byId("turns").append(selector(decision, "turn", title, total, bar));
  }
  if (turns.length) return;
  const spoke = data.events.some(({ fields }) => fields.type === "decision" && fields.action === "say");
  byId("turns").append(make("p", "soft", spoke ? "No reply could be timed." : "The avatar did not speak."));
}

function drawDecisions() {
  const differing = new Set(data.differences.flatMap(({ held }) => held));
  const cells = (atMs, text, rule = "") => [
    make("span", "soft", seconds(atMs)),
    make("span", "", text),
    make("span", "soft rule", rule),
  ];
  const rows = [];
  for (const { fields, summary, speaker } of data.events) {
    const { id, type, action, rule, published_ms: atMs } = fields;
    if (type !== "decision" || (action === "look" && !differing.has(id))) continue;
    const className = differing.has(id) ? `row ${data.isVariant ? "added" : "disputed"}` : "row";
    const row = selector(id, className, ...cells(atMs, summary, rule));
    if (speaker) row.append(make("span", "soft speaker", `“${fields.turn.text}” · ${speaker}`));
    rows.push([atMs, row]);
  }
  for (const { atMs, told, note } of data.differences) {
    for (const text of told) {
      const [className, words] = data.isVariant ? ["removed", text] : ["disputed soft", `Replayed today: ${text}`];
      rows.push([atMs, make("div", `row ${className}`, ...cells(atMs, words))]);
    }
    if (note) rows.push([atMs, make("p", "warning", note)]);
  }
  for (const [, row] of rows.sort(([a], [b]) => a - b)) byId("decisions").append(row);
}

/** The events `ids` and their own causes, as nested lists. It adds each to `found`. */
function causeTree(ids, found) {
  const list = make("ul", "");
  for (const id of ids.filter((each) => !found.has(each))) {
    found.add(id);
    if (!events.has(id)) {
      list.append(make("li", "soft", `${id}, which this page does not hold`));
      continue;
    }
    const { summary, fields } = events.get(id);
    const facts = `${fields.source} · ${seconds(fields.published_ms)} · ${fields.confidence.toFixed(2)}`;
    const button = selector(id, "", summary || fields.type, make("div", "soft", facts));
    list.append(make("li", "", button, causeTree(fields.causes, found)));
  }
  return list;
}

function explainRule({ rule, rivals }) {
  const terms = Object.hasOwn(data.rules, rule) ? data.rules[rule] : {};
  const lines = Object.entries(terms).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const losers = rivals.map((rival) => make("li", "", make("b", "", rival.rule), `: ${rival.reason}`));
  return [
    make("h3", "", "Rule"),
    make("b", "", rule),
    make("pre", "soft", lines.join("\n") || "Part of the arbitrator, not of the matrix."),
    make("h3", "", "Rivals that lost"),
    losers.length ? make("ul", "", ...losers) : make("p", "soft", "None."),
  ];
}

function explainSpeaker({ speaker, fields: { turn, action, value } }) {
  if (!turn) return [];
  const parts = [make("h3", "", "Words"), make("p", "", `“${turn.text}”`)];
  if (speaker) parts.push(make("h3", "", "Who spoke"), make("p", "", speaker));
  if (action === "ignore" && value) parts.push(make("h3", "", "Why it was let pass"), make("p", "", value));
  return parts;
}

/** A report of playback names no cause, so it is explained by its utterance's decisions. */
function explainSpeech({ words, played, ending, decisions, said_by }, found) {
  const parts = [make("h3", "", "Words"), make("p", "", words ? `“${words}”` : played || "No decision in this file holds them.")];
  if (ending && ending !== "finished") {
    const when = played === words ? "early" : played ? `after “${played}”` : "before its first word";
    parts.push(make("p", "soft", `It ${ending} ${when}.`));
  }
  if (!decisions.length) return parts;
  const list = make("ul", "");
  for (const id of decisions) {
    const { summary, fields } = events.get(id);
    const facts = make("div", "soft", `${fields.rule} · ${seconds(fields.published_ms)}`);
    list.append(make("li", "", selector(id, "", summary, facts)));
    found.add(id);
  }
  return [...parts, make("h3", "", "Decisions"), list, ...(said_by ? explainRule(events.get(said_by).fields) : [])];
}

function explainTime(id) {
  const turn = data.turns.find(({ decision }) => decision === id);
  if (!turn) return [];
  const stages = Object.entries(turn.stagesMs).map(([stage, ms]) => `${stage} ${ms} ms`);
  return [make("h3", "", "Stages"), make("p", "", stages.join(" · "))];
}

function select(id) {
  const { summary, saying, fields } = events.get(id);
  const explained = events.get(saying?.said_by)?.fields ?? fields;
  const causes = new Set();
  const tree = causeTree(explained.causes, causes);
  const hasCauses = causes.size > 0;
  byId("detail").replaceChildren(
    make("h2", "", summary || fields.type),
    make("p", "soft", `${seconds(fields.published_ms)} · ${id}`),
    ...(fields.type === "decision" ? [...explainSpeaker(events.get(id)), ...explainRule(fields)] : []),
    ...(saying ? explainSpeech(saying, causes) : []),
    make("h3", "", "Causes"),
    hasCauses ? tree : make("p", "soft", "It names no earlier event."),
    ...explainTime(explained.id),
    make("details", "", make("summary", "", "As on the bus"), make("pre", "", JSON.stringify(fields, null, 1))),
  );
  byId("detail").scrollTop = 0;
  for (const button of byId("story").querySelectorAll("[data-event]")) {
    button.classList.toggle("selected", button.dataset.event === id);
    button.classList.toggle("cause", causes.has(button.dataset.event));
  }
}

function onClick({ target, clientX }) {
  const id = target.closest("[data-event]")?.dataset.event;
  const track = target.closest(".track")?.getBoundingClientRect();
  if (id) {
    select(id);
    film.currentTime = Math.max(0, events.get(id).fields.start_ms - data.startMs) / 1000;
  } else if (track) {
    film.currentTime = (((clientX - track.left) / track.width) * durationMs) / 1000;
  }
}

byId("about").append([data.about, ...data.notes].join(" · "));
film.classList.toggle("sound-only", !data.hasPicture);
drawLanes();
drawTurns();
drawDecisions();
zoom();
byId("zoom").addEventListener("input", zoom);
film.addEventListener("play", followFilm);
film.addEventListener("seeking", movePlayhead);
document.addEventListener("click", onClick);
const opening = data.turns.find(({ text }) => text)?.decision ?? data.events.at(0)?.fields.id;
if (opening) select(opening);
