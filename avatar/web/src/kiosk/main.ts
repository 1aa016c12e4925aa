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
import { Languages } from "./languages";
import { pictureView } from "./picture";
import { Requests } from "./requests";
import { Signs } from "./signs";
import { showAvatar } from "./stage";
import { applyTheme } from "./theme";
import { Visit } from "./visit";

// Until a device is allowed, browsers hide their address, which slows WebRTC. Typing should not
// wait for someone to answer the prompt, though.
const PERMISSION_WAIT_MS = 1500;
const SOUND_WAIT_MS = 1000; // An allowed loudspeaker starts well within this.

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function dress(config: Config): void {
  applyTheme(config);
  document.title = byId("name").textContent = config.name;
  byId("name").before(pictureView(config.logo, "") ?? "");
  byId("name").lang = byId("slides").lang = config.language;
  byId<HTMLInputElement>("question").maxLength = config.textChars;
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
const query = new URLSearchParams(location.search);
const loudspeaker = new Loudspeaker();
const client = new AvatarClient({
  url: new URL(".", location.href),
  token: tokenIn(location.href),
  transport: (["webrtc", "websocket"] as const).find((name) => name === query.get("transport")),
  iceServers: config.iceServers,
  loudspeaker,
});

dress(config);
const languages = new Languages(config.languages, client);
const signs = new Signs(languages, client);
const visit = new Visit(client);
const requests = new Requests(client, (mishap) => signs.update({ mishap }));
const dialogue = new Dialogue(client, visit);
const questions = new Questions(client, visit, requests, (text) => dialogue.showHeard(text));
signs.update({ pushToTalk: config.pushToTalk });
languages.follow(({ suggestions }) => questions.suggest(suggestions));
byId("start-over").addEventListener("click", () => requests.expect(false));
ignoreDoubleTaps();
showCards(client, visit, requests, languages);
showSlides(client, visit, config);
wireTalkButton(client);
if (config.inspect) wireInspector(client, visit, query.has("inspect"));

// The page may stay open for months, while the answers change and the engine is restarted.
async function refresh(): Promise<void> {
  const latest = await loadConfig();
  const settings = (all: Config) =>
    JSON.stringify(all, (key, value) => (key === "suggestions" ? undefined : value));
  if (settings(latest) === settings(config)) languages.renew(latest.languages);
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
