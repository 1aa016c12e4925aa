/** The messages of docs/protocol.md. `/v1/schema` is the authority. */

export type State = "idle" | "listening" | "thinking" | "speaking" | "asking";

export interface Viseme {
  viseme: string;
  start_ms: number;
  end_ms: number;
}

export interface Word {
  word: string;
  start_ms: number;
  end_ms: number;
}

export interface Card {
  id: string;
  title?: string;
  text?: string;
  picture?: string;
  qr?: string;
}

export interface Choice {
  id: string;
  label: string;
  number: number | null;
}

export interface EngineMessages {
  ready: { session: string };
  state: { state: State };
  status: { camera: boolean; down: string[]; recording: boolean };
  transcript: { text: string; final: boolean };
  "speech.start": {
    utterance: number;
    text: string;
    answers: string[];
    asks?: string[];
    rate: number;
    track_rtp?: number;
  };
  "speech.text": { utterance: number; text: string };
  "speech.marks": { utterance: number; visemes: Viseme[]; words: Word[] };
  "speech.pause": { utterance: number };
  "speech.resume": { utterance: number; from_ms?: number; track_rtp?: number };
  "speech.stop": { utterance: number };
  "speech.end": { utterance: number };
  gaze: { x: number; y: number };
  expression: { name: string };
  gesture: { name: string };
  show: { cards: Card[]; choices: Choice[] };
  progress: { utterance: number; stage: string; detail: string };
  "visit.end": object;
  pong: object;
  event: { event: { type: string } & Record<string, unknown> };
  error: { code: string; message: string };
}

export type Message<T extends keyof EngineMessages> = { type: T } & EngineMessages[T];
export type EngineMessage = { [T in keyof EngineMessages]: Message<T> }[keyof EngineMessages];

export type ClientMessage =
  | { type: "hello"; rate?: number; token?: string }
  | { type: "text"; text: string }
  | { type: "select"; id: string }
  | { type: "talk"; down: boolean }
  | { type: "played"; utterance: number; ms: number }
  | { type: "inspect"; on: boolean }
  | { type: "start_over" | "touch" | "ping" };
