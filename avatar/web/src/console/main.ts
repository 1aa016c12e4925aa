import { tokenIn } from "../shared/address";
import { byId, setText } from "../shared/dom";
import { ignoreDoubleTaps } from "../shared/double-tap";
import { call, WrongToken } from "./api";
import { liveView } from "./live-view";
import { downloadReport, showReport } from "./report-view";
import { staffView } from "./staff-view";
import { teachView } from "./teach-view";
import { setUpTrying } from "./try-view";

const LIVE_EVERY_MS = 700;
const REPORT_EVERY_MS = 15_000;

const showLive = liveView(() => refreshLive());
const showStaffCalls = staffView();
const showChanges = teachView(() => refreshLive());

/** Runs a step if someone is signed in, and shows what went wrong in `problem`. */
async function attempt(step: () => Promise<void>, problem: HTMLElement): Promise<void> {
  const token = sessionStorage.getItem("token");
  if (!token) return;
  try {
    await step();
    setText(problem, "");
  } catch (error) {
    if (!(error instanceof WrongToken)) setText(problem, (error as Error).message);
    else if (token === sessionStorage.getItem("token")) signOut();
  }
}

let [looksBegun, lookShown] = [0, 0];

function refreshLive(): Promise<void> {
  return attempt(async () => {
    const look = ++looksBegun;
    const live = await (await call("GET", "live")).json();
    if (look < lookShown) return; // A later one overtook it.
    lookShown = look;
    showSignedIn(true);
    showLive(live);
    showChanges(live.changes);
    await showStaffCalls();
  }, byId("problem"));
}

const refreshReport = () => attempt(showReport, byId("report-problem"));

async function repeat(step: () => Promise<void>, everyMs: number): Promise<void> {
  await step();
  setTimeout(() => repeat(step, everyMs), everyMs);
}

function showSignedIn(signedIn: boolean): void {
  byId("sign-in").hidden = signedIn;
  byId("board").hidden = byId("agents").hidden = !signedIn;
}

function signIn(token: string): void {
  sessionStorage.setItem("token", token);
  setText(byId("sign-in-problem"), "");
  void refreshLive();
  void refreshReport();
}

function signOut(): void {
  sessionStorage.removeItem("token");
  showSignedIn(false);
  setText(byId("sign-in-problem"), "That token is wrong, or the engine has since made a new one.");
}

/** The token leaves the address bar, where anyone passing could read it. */
function takeTokenFromAddress(): void {
  const token = tokenIn(location.href);
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  signIn(token);
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  const typed = byId<HTMLInputElement>("token").value.trim();
  signIn(typed.includes("#token=") ? (tokenIn(new URL(typed, location.href).href) ?? "") : typed);
};
byId("period").onchange = refreshReport;
byId("export").onclick = () => attempt(downloadReport, byId("report-problem"));
setUpTrying();
ignoreDoubleTaps();
addEventListener("hashchange", takeTokenFromAddress);
takeTokenFromAddress();
byId("sign-in").hidden = sessionStorage.getItem("token") !== null;
void repeat(refreshLive, LIVE_EVERY_MS);
void repeat(refreshReport, REPORT_EVERY_MS);
