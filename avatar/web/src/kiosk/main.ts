import { AvatarClient, Loudspeaker } from "../client";
import { tokenIn } from "../shared/address";
import { byId } from "../shared/dom";
import { ignoreDoubleTaps } from "../shared/double-tap";
import { showCards } from "./cards";
import { type Config, loadConfig } from "./config";
import { Questions, wireTalkButton } from "./controls";
import { Devices } from "./devices";
import { Dialogue } from "./dialogue";
import { showSlides } from "./idle";
import { wireInspector } from "./inspector";
import { pictureView } from "./picture";
import { Requests } from "./requests";
import { Signs } from "./signs";
import { showAvatar } from "./stage";
import { applyTheme } from "./theme";
import { Visit } from "./visit";
import type { Words } from "./words";

// Until a device is allowed, browsers hide their address, which slows WebRTC. Typing should not
// wait for someone to answer the prompt, though.
const PERMISSION_WAIT_MS = 1500;
const SOUND_WAIT_MS = 1000; // An allowed loudspeaker starts well within this.

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function dress(config: Config, words: Words): void {
  applyTheme(config);
  document.documentElement.lang = config.language;
  document.title = byId("name").textContent = config.name;
  byId("name").before(pictureView(config.logo, "") ?? "");
  for (const node of document.querySelectorAll<HTMLElement>("[data-word]")) {
    node.textContent = words[node.dataset.word as keyof Words];
  }
  byId("welcome-words").textContent = config.welcome || words.welcome;
  byId("caption").ariaLabel = words.answer;
  Object.assign(byId("question"), { placeholder: words.question, maxLength: config.textChars });
}

/** The engine is shown nobody until it can be heard, so that the greeting is not lost. */
async function openDevices(config: Config, client: AvatarClient, sound: Loudspeaker, signs: Signs) {
  const devices = new Devices(config, async () => {
    signs.update(devices.states);
    sound.unlock();
    await sound.whenAllowed;
    await client.setTracks({ ...devices.tracks });
  });
  signs.onRetry = () => devices.open();
  void sound.whenAllowed.then(() => signs.update({ soundBlocked: false }));
  await devices.open();
  setTimeout(() => signs.update({ soundBlocked: !sound.allowed }), SOUND_WAIT_MS);
}

const config = await loadConfig();
const { words } = config.languages[0];
const query = new URLSearchParams(location.search);
const loudspeaker = new Loudspeaker();
const client = new AvatarClient({
  url: new URL(".", location.href),
  token: tokenIn(location.href),
  transport: (["webrtc", "websocket"] as const).find((name) => name === query.get("transport")),
  iceServers: config.iceServers,
  loudspeaker,
});

dress(config, words);
const signs = new Signs(words, client);
const visit = new Visit(client);
const requests = new Requests(client, (mishap) => signs.update({ mishap }));
const dialogue = new Dialogue(client, visit);
const questions = new Questions(client, visit, requests, (text) => dialogue.showHeard(text));
signs.update({ pushToTalk: config.pushToTalk });
questions.suggest(config.suggestions);
byId("start-over").addEventListener("click", () => requests.expect(false));
ignoreDoubleTaps();
showCards(client, visit, requests, words);
showSlides(client, visit, config);
wireTalkButton(client);
if (config.inspect) wireInspector(client, visit, query.has("inspect"));

// The page may stay open for months, while the answers change and the engine is restarted.
async function refresh(): Promise<void> {
  const latest = await loadConfig();
  const settings = (all: Config) => JSON.stringify({ ...all, suggestions: [] });
  if (settings(latest) === settings(config)) questions.suggest(latest.suggestions);
  else location.reload();
}
client.on("ready", refresh);
client.on("visit.end", refresh);
addEventListener("hashchange", () => location.reload());

const stopWaiting = client.on("connection", ({ state, ...rest }) => {
  // Parsing the model can block a slow machine for long enough to spoil the handshake.
  if (state !== "connected" && !("reason" in rest)) return;
  stopWaiting();
  void showAvatar(client, config);
});
await Promise.race([openDevices(config, client, loudspeaker, signs), sleep(PERMISSION_WAIT_MS)]);
client.connect();
