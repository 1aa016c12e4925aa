import type { Playback } from "./link";
import type { Message } from "./messages";
import { type Position, Timeline } from "./timeline";

const RTP_TICKS_PER_MS = 48;

/** The RTP timestamp that is being heard, and how long ago that was so. */
export type TrackClock = () => { rtp: number; agoMs: number } | undefined;

/** Follows an utterance along the WebRTC track, which the browser plays by itself. */
export class TrackPlayback implements Playback {
  private readonly timeline = new Timeline();
  /** How far messages run ahead of the sound, which passes through a jitter buffer. */
  private delayMs = 0;

  constructor(
    private readonly clock: TrackClock,
    private readonly startRtp: number,
  ) {
    this.run(startRtp, 0);
  }

  position(): Position {
    return this.timeline.at(this.clockMs());
  }

  pause(): void {
    this.timeline.limit(this.timeline.at(this.clockMs() + this.delayMs).positionMs);
  }

  resume({ track_rtp, from_ms = 0 }: Message<"speech.resume">): void {
    if (track_rtp !== undefined) this.run(track_rtp, from_ms);
  }

  private run(rtp: number, fromMs: number): void {
    const delayMs = this.trackMs(rtp) - this.clockMs();
    if (Number.isFinite(delayMs)) this.delayMs = Math.max(0, delayMs);
    this.timeline.run(this.trackMs(rtp), fromMs);
  }

  private clockMs(): number {
    const heard = this.clock();
    return heard ? this.trackMs(heard.rtp) + heard.agoMs : -Infinity;
  }

  /** `| 0` takes the difference modulo 2^32, since the timestamp wraps once a day. */
  private trackMs(rtp: number): number {
    return ((rtp - this.startRtp) | 0) / RTP_TICKS_PER_MS;
  }
}
