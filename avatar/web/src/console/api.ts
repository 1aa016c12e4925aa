/** The API of avatar/console/routes.py. */

const LIVE_PATIENCE_MS = 5000; // A frozen engine must not go on looking healthy.

export interface Line {
  who: "visitor" | "avatar";
  text: string;
}

export interface Session {
  id: string;
  name: string;
  age_s: number;
  visit: number;
  begun_by_staff: boolean;
  state: string;
  people: number;
  camera: boolean;
  down: string[];
  taken_over: boolean;
  lines: Line[];
}

/** A hand-over, an urgent alert, or a question that the visitor had to confirm. */
export interface Call {
  id: string;
  age_s: number;
  session: string;
  visit: number;
  screen: string;
  question: string;
  private: boolean;
  answers: string[];
  answered: boolean;
  taught: boolean;
  lines: Line[];
}

export interface Live {
  kiosk: string;
  agents: Record<string, number>;
  sessions: Session[];
  handovers: Call[];
  alerts: Call[];
  confirmed: Call[];
  changes: Change[];
  content_fault: string;
}

/** From avatar/notifying/routes.py. */
export interface StaffCall {
  id: string;
  reason: string;
  at: string;
  state: string;
}

export interface Change {
  id: string;
  summary: string;
}

export interface Answer {
  id: string;
  label: string;
  text: string;
}

export interface Tried {
  text: string;
  answers: string[];
  asks: string[];
  level: string;
  confidence: number;
  steps: string[];
}

export interface Item {
  name: string;
  count: number;
}

export interface Report {
  asked: number;
  answered: number;
  levels: Item[];
  answers: Item[];
  keep_unanswered_days: number;
  unanswered: { count: number; questions: Item[] }[];
}

export class WrongToken extends Error {}
export class VisitChanged extends Error {}

export async function call(method: string, path: string, body?: object): Promise<Response> {
  const token = sessionStorage.getItem("token") ?? "";
  if (!/^[ -~]+$/.test(token)) throw new WrongToken(); // A header could not even carry it.
  const response = await fetch(`console/api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    signal: path === "live" || path === "alerts" ? AbortSignal.timeout(LIVE_PATIENCE_MS) : null,
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The engine cannot be reached.");
  });
  if (response.status === 401) throw new WrongToken();
  if (response.status === 409) throw new VisitChanged(await response.text());
  if (!response.ok) throw new Error(await response.text());
  return response;
}
