import { CAMERA, MICROPHONE, type SpeechChunk } from "./frames";
import type { Link, LinkOptions, Receiver, Tracks, Transport } from "./link";
import type { ClientMessage, EngineMessage, EngineMessages, Message } from "./messages";
import { Pulse } from "./pulse";
import { type Speech, Utterance } from "./utterance";
import { WebRtcLink } from "./webrtc";
import { WebSocketLink } from "./websocket";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;
const REPORT_EVERY_MS = 100;

export interface ClientOptions extends LinkOptions {
  /** By default WebRTC is tried first if there is a loudspeaker, and then the WebSocket. */
  transport?: Transport;
}

export type Connection =
  | { state: "connected"; transport: Transport }
  | { state: "connecting" | "closed"; reason?: string };

export type ClientEvents = { [T in keyof EngineMessages]: Message<T> } & {
  /** Every message, also of types that this client does not know. */
  message: EngineMessage;
  audio: SpeechChunk;
  connection: Connection;
  /** The engine has stopped answering, or answers again, on a connection that is still open. */
  responsive: boolean;
};

/** One session after another with an engine: it reconnects until it is closed or refused. */
export class AvatarClient {
  connection: Connection = { state: "closed" };
  private readonly listeners = new Map<string, Set<(event: never) => void>>();
  private link?: Link;
  private utterance?: Utterance;
  private pulse?: Pulse;
  private tracks: Tracks = {};
  private retryMs = FIRST_RETRY_MS;
  private retry?: ReturnType<typeof setTimeout>;
  private reports?: ReturnType<typeof setInterval>;

  constructor(private readonly options: ClientOptions) {}

  /** Whether there is a connection, on which the engine has answered in the last two seconds. */
  get responsive(): boolean {
    return this.pulse?.responsive ?? false;
  }

  /** Returns a function that removes the listener. */
  on<T extends keyof ClientEvents>(type: T, listener: (event: ClientEvents[T]) => void) {
    const listeners = this.listeners.get(type) ?? new Set();
    this.listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  connect(): void {
    if (this.connection.state !== "closed") return;
    this.change({ state: "connecting" });
    this.attempt(this.transports());
  }

  close(reason?: string): void {
    this.hangUp();
    this.change({ state: "closed", reason });
  }

  /** False, with nothing sent, while there is no connection. */
  send(message: ClientMessage): boolean {
    const link = this.readyLink();
    if (message.type === "start_over") this.utterance?.stop();
    link?.send(message);
    return link !== undefined;
  }

  /** Mono samples at the `rate` option, over the WebSocket. */
  sendAudio(pcm: Int16Array): void {
    this.readyLink()?.sendFrame?.(MICROPHONE, pcm);
  }

  /** A camera frame, over the WebSocket. */
  sendPicture(jpeg: Uint8Array): void {
    this.readyLink()?.sendFrame?.(CAMERA, jpeg);
  }

  /** A browser's microphone and camera, for this connection and later ones. */
  async setTracks(tracks: Tracks): Promise<void> {
    this.tracks = tracks;
    await this.readyLink()?.setTracks(tracks);
  }

  /** The latest utterance, by the loudspeaker's clock. Ask once a frame to move the lips. */
  speech(): Speech | null {
    return this.utterance?.speech() ?? null;
  }

  private transports(): Transport[] {
    const { transport, loudspeaker } = this.options;
    if (transport) return [transport];
    return loudspeaker ? ["webrtc", "websocket"] : ["websocket"];
  }

  private async attempt([transport, ...others]: Transport[]): Promise<void> {
    const receiver: Receiver = {
      message: (message) => this.receive(message),
      audio: (chunk) => {
        this.pulse?.hear();
        this.utterance?.push(chunk);
        this.emit("audio", chunk);
      },
      lost: () => this.tryLater("The connection was lost"),
    };
    let link: Link | undefined;
    try {
      link = new (transport === "webrtc" ? WebRtcLink : WebSocketLink)(this.options, receiver);
      this.link = link;
      await link.open();
    } catch (error) {
      if (this.link !== link) return; // It was closed meanwhile.
      this.hangUp();
      if (others.length) await this.attempt(others);
      else this.tryLater(String(error));
    }
  }

  private tryLater(reason: string): void {
    this.hangUp();
    this.retry = setTimeout(() => this.attempt(this.transports()), this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
    this.change({ state: "connecting", reason });
  }

  private hangUp(): void {
    clearTimeout(this.retry);
    clearInterval(this.reports);
    this.utterance?.stop();
    this.pulse?.stop();
    this.link?.close();
    this.link = this.utterance = this.pulse = undefined;
  }

  private receive(message: EngineMessage): void {
    this.pulse?.hear();
    if (message.type === "ready" && this.link) this.begin(this.link);
    if (message.type === "speech.start") {
      this.utterance = new Utterance(message, this.link?.play(message));
    }
    this.utterance?.receive(message);
    this.emit(message.type, message);
    this.emit("message", message);
    if (message.type === "error" && message.code === "unauthorised") this.close(message.message);
  }

  private begin(link: Link): void {
    this.retryMs = FIRST_RETRY_MS;
    this.pulse = new Pulse({
      ping: () => link.send({ type: "ping" }),
      responsive: (responsive) => this.emit("responsive", responsive),
      dead: () => this.tryLater("The engine stopped answering"),
    });
    link
      .setTracks(this.tracks)
      .catch((error) => this.link === link && this.tryLater(String(error)));
    if (link.transport === "websocket" && this.options.loudspeaker) this.reportPlayback();
    this.change({ state: "connected", transport: link.transport });
  }

  private reportPlayback(): void {
    let last = { utterance: -1, ms: 0 };
    this.reports = setInterval(() => {
      const speech = this.speech();
      if (!speech || speech.stopped) return;
      const report = { utterance: speech.utterance, ms: Math.ceil(speech.positionMs) };
      if (report.ms > (report.utterance === last.utterance ? last.ms : 0)) {
        this.send({ type: "played", ...report });
        last = report;
      }
    }, REPORT_EVERY_MS);
  }

  private readyLink(): Link | undefined {
    return this.connection.state === "connected" ? this.link : undefined;
  }

  private change(connection: Connection): void {
    this.connection = connection;
    this.emit("connection", connection);
  }

  private emit(type: keyof ClientEvents, event: unknown): void {
    for (const listener of [...(this.listeners.get(type) ?? [])]) listener(event as never);
  }
}
