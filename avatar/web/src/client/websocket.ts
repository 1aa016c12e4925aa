import { Capture } from "./capture";
import { ChunkPlayback } from "./chunk-playback";
import { CAMERA, frame, readSpeech } from "./frames";
import { type Link, type LinkOptions, type Receiver, route, type Tracks } from "./link";
import type { ClientMessage, Message } from "./messages";

// On a slow network pictures give way first, so that they never delay the visitor's voice.
const PICTURE_BACKLOG_BYTES = 64_000;
const SOUND_BACKLOG_BYTES = 1_000_000;

export class WebSocketLink implements Link {
  readonly transport = "websocket";
  private readonly socket: WebSocket;
  private readonly capture?: Capture;

  constructor(
    private readonly options: LinkOptions,
    private readonly receiver: Receiver,
  ) {
    this.socket = new WebSocket(route(options.url, "v1/ws").href.replace(/^http/, "ws"));
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = ({ data }) => this.receive(data);
    if (options.loudspeaker && !options.rate) {
      this.capture = new Capture(route(options.url, "v1/microphone.js"), this.sendFrame.bind(this));
    }
  }

  async open(): Promise<void> {
    await new Promise((resolve, reject) => {
      this.socket.onopen = resolve;
      this.socket.onerror = () => reject(new Error(`Cannot reach ${this.socket.url}`));
    });
    this.socket.onclose = () => this.receiver.lost();
    const { rate = this.capture?.rate, token } = this.options;
    this.send({ ...this.options.hello, type: "hello", rate, token });
  }

  send(message: ClientMessage): void {
    if (this.socket.readyState === this.socket.OPEN) this.socket.send(JSON.stringify(message));
  }

  sendFrame(kind: number, payload: ArrayBufferView): void {
    const { socket } = this;
    const room = kind === CAMERA ? PICTURE_BACKLOG_BYTES : SOUND_BACKLOG_BYTES;
    if (socket.readyState === socket.OPEN && socket.bufferedAmount < room) {
      socket.send(frame(kind, payload));
    }
  }

  async setTracks(tracks: Tracks): Promise<void> {
    await this.capture?.setTracks(tracks);
  }

  play({ rate }: Message<"speech.start">): ChunkPlayback | undefined {
    const { loudspeaker } = this.options;
    return loudspeaker?.allowed && rate ? new ChunkPlayback(loudspeaker.context(rate)) : undefined;
  }

  close(): void {
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.capture?.close();
  }

  private receive(data: string | ArrayBuffer): void {
    if (typeof data === "string") {
      this.receiver.message(JSON.parse(data));
    } else {
      const chunk = readSpeech(data);
      if (chunk) this.receiver.audio(chunk);
    }
  }
}
