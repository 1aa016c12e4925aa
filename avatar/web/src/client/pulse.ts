const BEAT_MS = 400;
const DOUBTFUL_BEATS = 3; // Saying so costs nothing, and is undone by the next message.
const DEAD_BEATS = 20; // Hanging up ends the visit, so a busy engine gets far longer.

export interface Watcher {
  ping(): void;
  responsive(responsive: boolean): void;
  dead(): void;
}

/**
 * Notices an engine that has crashed or frozen. Silence is counted in pings and not in seconds,
 * so time in which the page itself was blocked, throttled or asleep is not held against the engine.
 */
export class Pulse {
  responsive = true;
  private unanswered = 0;
  private timer = setTimeout(() => this.beat(), BEAT_MS);

  constructor(private readonly watcher: Watcher) {}

  hear(): void {
    this.unanswered = 0;
    this.set(true);
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private beat(): void {
    if (this.unanswered >= DEAD_BEATS) {
      this.watcher.dead();
      return;
    }
    this.timer = setTimeout(() => this.beat(), BEAT_MS);
    this.watcher.ping();
    if (this.unanswered++ >= DOUBTFUL_BEATS) this.set(false);
  }

  private set(responsive: boolean): void {
    if (responsive === this.responsive) return;
    this.responsive = responsive;
    this.watcher.responsive(responsive);
  }
}
