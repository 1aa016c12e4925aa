// biome-ignore-all format: generated
/** Made by make_message_types.py from avatar/gateway/protocol.py. Change that, and run it again. */

/** Something to show. Cards stand in a row, from the visitor's left to their right. */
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

/** A function that the client runs for the language model. */
export interface Tool {
  name: string;
  description?: string;
  parameters?: Record<string, unknown>;
}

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

export interface EngineMessages {
  /** Answers `hello`. A snapshot follows: `state`, `status`, `show`, `expression`, `gaze`. */
  "ready": {
    session: string;
    /** Codes, the default first. */
    languages?: string[];
  };
  "state": {
    state: "asking" | "idle" | "listening" | "speaking" | "thinking";
  };
  /** What works at present. */
  "status": {
    camera: boolean;
    down: string[];
    recording: boolean;
  };
  /** What was heard. It is `final` once a turn. With no text, it takes back the words so far. */
  "transcript": {
    text: string;
    final: boolean;
  };
  /** A finished turn, in client mode. One that `continues` the last replaces it. */
  "turn": {
    text: string;
    typed: boolean;
    label: string;
    confidence: number;
    continues: boolean;
    gestures: string[];
    people: number;
    engaged: boolean;
    language: string;
  };
  /** The language model calls one of the tools that `hello` declared. */
  "tool.call": {
    id: string;
    name: string;
    arguments: Record<string, unknown>;
  };
  /** Someone has stopped and looked, spoken or touched the screen. */
  "visit.begin": object;
  /** An utterance begins. Over WebRTC its first sample is `track_ms` into the audio track, and has the RTP timestamp `track_rtp` (48 kHz, 32 bits). With no speaker, no audio follows. */
  "speech.start": {
    utterance: number;
    text: string;
    answers: string[];
    rate: number;
    track_ms?: number;
    track_rtp?: number;
    asks?: string[];
    /** Of `text`. It is always sent. */
    language?: string;
  };
  /** More text, to add after a space. */
  "speech.text": {
    utterance: number;
    text: string;
  };
  /** Sent before the audio that it describes. Times count from the utterance's start. */
  "speech.marks": {
    utterance: number;
    visemes: Viseme[];
    words: Word[];
  };
  /** Hold playback, keeping what is buffered. */
  "speech.pause": {
    utterance: number;
  };
  /** Go on. Over WebRTC, the sample `from_ms` into the utterance is at this place on the track. */
  "speech.resume": {
    utterance: number;
    from_ms?: number;
    track_ms?: number;
    track_rtp?: number;
  };
  /** The utterance is cut short, perhaps after its `speech.end`: drop what is buffered. */
  "speech.stop": {
    utterance: number;
    /** The words that had been played. */
    heard: string;
    played_ms: number;
  };
  /** All of its audio was sent. */
  "speech.end": {
    utterance: number;
  };
  /** Where to look: `x` from -1, the visitor's left, to 1, and `y` from -1, down, to 1. */
  "gaze": {
    x: number;
    y: number;
  };
  /** `neutral`, `happy`, `sorry`, `surprised`, `puzzled`, or a name of the kiosk's own. */
  "expression": {
    name: string;
  };
  /** Done once: `wave`, `nod`, `shake`, or a name of the kiosk's own. It goes both ways. */
  "gesture": {
    name: string;
  };
  /** Replaces what is on the screen. Cards run from the visitor's left to their right. */
  "show": {
    cards: Card[];
    choices: Choice[];
  };
  /** How a slow answer is coming along. */
  "progress": {
    utterance: number;
    stage: "done" | "routing" | "text" | "thinking" | "tool_call";
    detail: string;
  };
  /** The visitor has left: take their words off the screen. */
  "visit.end": object;
  /** Answers `ping`. */
  "pong": object;
  /** An event of this session as it is on the bus, after `inspect`. */
  "event": {
    event: { type: string; } & Record<string, unknown>;
  };
  /** The connection stays up, unless the code is `unauthorised` or `busy`. */
  "error": {
    code: "bad_message" | "busy" | "too_fast" | "too_large" | "unauthorised";
    message: string;
  };
  /** Comes before the first `arkit` frame, and names its weights in order. */
  "arkit.names": {
    names: string[];
  };
  /** The face, to show `ms` into the audio of `utterance`, or while none plays if that is 0. */
  "arkit": {
    utterance: number;
    ms: number;
    weights: number[];
  };
  /** From a client, the visitor chooses it. From the engine, the visit is now in it. */
  "language": {
    language: string;
  };
}

export interface ClientMessages {
  /** The client's first message. */
  "hello": {
    /** Microphone, in Hz. */
    rate?: number;
    token?: string;
    /** Text or any JSON, for the language model. */
    context?: unknown;
    /** Of the first visit, as "de" or "de-CH". */
    language?: string;
    voice?: string;
    participant?: string;
    condition?: string;
    tools?: Tool[];
    arkit_fps?: 0 | 30 | 60;
  };
  /** A typed question. */
  "text": {
    text: string;
  };
  /** A touched card or choice. */
  "select": {
    id: string;
  };
  /** The push-to-talk button. */
  "talk": {
    down: boolean;
  };
  /** How much of an utterance has been heard. Without these, playback is taken as real time. */
  "played": {
    utterance: number;
    ms: number;
  };
  /** Asks for this session's events and decisions, as `event` messages, if the kiosk allows it. */
  "inspect": {
    on: boolean;
  };
  /** Ends the visit, so that its conversation is forgotten. */
  "start_over": object;
  /** Someone is touching the screen or typing, so they are there even if no camera sees them. */
  "touch": object;
  /** Asks for a `pong`, by which a client can tell that the engine is alive. */
  "ping": object;
  /** Text for the avatar to say. While `more` is true, the next `say` is appended to it. */
  "say": {
    text?: string;
    more?: boolean;
  };
  /** Stops the avatar, and drops what was waiting to be said. */
  "stop": object;
  "express": {
    name: string;
  };
  /** Done once: `wave`, `nod`, `shake`, or a name of the kiosk's own. It goes both ways. */
  "gesture": {
    name: string;
  };
  /** Answers `tool.call`, with any JSON or with an `error`. */
  "tool.result": {
    id: string;
    result?: unknown;
    error?: string;
  };
  /** From a client, the visitor chooses it. From the engine, the visit is now in it. */
  "language": {
    language: string;
  };
}

export type Message<T extends keyof EngineMessages> = { type: T } & EngineMessages[T];
export type EngineMessage = { [T in keyof EngineMessages]: Message<T> }[keyof EngineMessages];
export type ClientMessage = {
  [T in keyof ClientMessages]: { type: T } & ClientMessages[T];
}[keyof ClientMessages];
export type State = EngineMessages["state"]["state"];
