import type { SpeechChunk } from "./frames";
import type { Playback } from "./link";
import { type Position, Timeline } from "./timeline";

const LEAD_S = 0.04; // More than the audio thread renders at a time, so a start is never missed.

interface Piece {
  first: number;
  samples: Float32Array<ArrayBuffer>;
}

/** Plays the WebSocket's speech through Web Audio. Times are in frames of the context. */
export class ChunkPlayback implements Playback {
  private readonly timeline = new Timeline();
  private readonly scheduled = new Map<AudioBufferSourceNode, Piece & { frame: number }>();
  private held: Piece[] | null = null;
  private nextFrame = -1;

  constructor(private readonly context: AudioContext) {}

  position(): Position {
    const { contextTime = 0, performanceTime = 0 } = this.context.getOutputTimestamp();
    const sinceMs = performanceTime ? performance.now() - performanceTime : 0;
    return this.timeline.at(
      Math.min(contextTime * 1000 + sinceMs, this.context.currentTime * 1000),
    );
  }

  push(chunk: SpeechChunk): void {
    const samples = Float32Array.from(chunk.pcm, (sample) => sample / 32768);
    const piece = { first: chunk.firstSample, samples };
    if (this.held) this.held.push(piece);
    else this.schedule(piece);
  }

  pause(): void {
    if (this.held) return;
    const now = this.frameIn(0);
    this.held = [];
    for (const [node, { first, samples, frame }] of this.scheduled) {
      node.stop();
      const done = Math.max(0, now - frame);
      if (done < samples.length)
        this.held.push({ first: first + done, samples: samples.slice(done) });
    }
    this.scheduled.clear();
    this.nextFrame = -1;
    if (this.held[0]) this.timeline.limit(this.ms(this.held[0].first));
  }

  resume(): void {
    const held = this.held ?? [];
    this.held = null;
    for (const piece of held) this.schedule(piece);
  }

  stop(): void {
    this.pause();
  }

  private schedule(piece: Piece): void {
    const { context } = this;
    const { length } = piece.samples;
    if (length === 0) return;
    if (this.nextFrame <= this.frameIn(0)) {
      this.nextFrame = this.frameIn(LEAD_S);
      this.timeline.run(this.ms(this.nextFrame), this.ms(piece.first));
    }
    const node = context.createBufferSource();
    const buffer = context.createBuffer(1, length, context.sampleRate);
    buffer.copyToChannel(piece.samples, 0);
    node.buffer = buffer;
    node.connect(context.destination);
    node.onended = () => this.scheduled.delete(node);
    node.start(this.nextFrame / context.sampleRate);
    this.scheduled.set(node, { ...piece, frame: this.nextFrame });
    this.nextFrame += length;
    this.timeline.limit(this.ms(piece.first + length));
  }

  private frameIn(seconds: number): number {
    return Math.round((this.context.currentTime + seconds) * this.context.sampleRate);
  }

  private ms(frames: number): number {
    return (1000 * frames) / this.context.sampleRate;
  }
}
