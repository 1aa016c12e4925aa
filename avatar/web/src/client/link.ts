/** What the two transports have in common. */

import type { SpeechChunk } from "./frames";
import type { Loudspeaker } from "./loudspeaker";
import type { ClientMessage, ClientMessages, EngineMessage, Message } from "./messages";
import type { Position } from "./timeline";

export type Transport = "webrtc" | "websocket";

export interface Tracks {
  microphone?: MediaStreamTrack;
  camera?: MediaStreamTrack;
}

export interface LinkOptions {
  /** The engine's address, such as `http://localhost:8000`. */
  url: string | URL;
  token?: string;
  /** The other fields of `hello`, such as `context`, `tools` and `arkit_fps`, for each session. */
  hello?: Omit<ClientMessages["hello"], "rate" | "token">;
  /** Plays the speech, in a browser. Without one the client only passes on `audio` events. */
  loudspeaker?: Loudspeaker;
  /** Of the samples given to `sendAudio`, in Hz. */
  rate?: number;
  iceServers?: RTCIceServer[];
}

export interface Receiver {
  message(message: EngineMessage): void;
  audio(chunk: SpeechChunk): void;
  lost(): void;
}

/** The sound of one utterance. */
export interface Playback {
  position(): Position;
  push?(chunk: SpeechChunk): void;
  pause(): void;
  resume(message: Message<"speech.resume">): void;
  stop?(): void;
}

export interface Link {
  readonly transport: Transport;
  /** Resolves once `hello` has been sent. */
  open(): Promise<void>;
  send(message: ClientMessage): void;
  sendFrame?(kind: number, payload: ArrayBufferView): void;
  setTracks(tracks: Tracks): Promise<void>;
  play(start: Message<"speech.start">): Playback | undefined;
  close(): void;
}

/** A route of the engine, which a proxy may serve below a path of its own. */
export function route(engine: string | URL, path: string): URL {
  const base = new URL(engine);
  base.pathname = base.pathname.replace(/\/?$/, "/");
  return new URL(path, base);
}
