import type { SpeechChunk } from "./frames";
import type { Playback } from "./link";
import type { EngineMessage, Message, Viseme, Word } from "./messages";
import type { Position } from "./timeline";

/** What is being said, and how far the loudspeaker has come. */
export interface Speech extends Position {
  utterance: number;
  text: string;
  visemes: readonly Viseme[];
  words: readonly Word[];
  /** It was cut short. */
  stopped: boolean;
}

/** Gathers the messages of one utterance and steers its sound. */
export class Utterance {
  private readonly number: number;
  private readonly visemes: Viseme[] = [];
  private readonly words: Word[] = [];
  private text: string;
  private complete = false;
  private stoppedAt?: Position;

  constructor(
    start: Message<"speech.start">,
    private readonly playback?: Playback,
  ) {
    this.number = start.utterance;
    this.text = start.text;
  }

  receive(message: EngineMessage): void {
    if (!("utterance" in message) || !this.owns(message.utterance)) return;
    switch (message.type) {
      case "speech.text":
        this.text = `${this.text} ${message.text}`.trim();
        break;
      case "speech.marks":
        this.visemes.push(...message.visemes);
        this.words.push(...message.words);
        break;
      case "speech.pause":
        this.playback?.pause();
        break;
      case "speech.resume":
        this.playback?.resume(message);
        break;
      case "speech.stop":
        this.stop();
        break;
      case "speech.end":
        this.complete = true;
    }
  }

  push(chunk: SpeechChunk): void {
    if (this.owns(chunk.utterance)) this.playback?.push?.(chunk);
  }

  stop(): void {
    this.stoppedAt = { ...this.position(), playing: false };
    this.playback?.stop?.();
  }

  /** Null if it has no sound to follow. */
  speech(): Speech | null {
    if (!this.playback) return null;
    const { number: utterance, text, visemes, words } = this;
    return { utterance, text, visemes, words, stopped: !!this.stoppedAt, ...this.position() };
  }

  private owns(utterance: number): boolean {
    return utterance === this.number && !this.stoppedAt;
  }

  private position(): Position {
    const position = this.stoppedAt ?? this.playback?.position();
    if (!position) return { positionMs: 0, playing: false };
    // A track runs on after the utterance is over.
    const over = this.complete && position.positionMs >= (this.visemes.at(-1)?.end_ms ?? 0);
    return over ? { ...position, playing: false } : position;
  }
}
