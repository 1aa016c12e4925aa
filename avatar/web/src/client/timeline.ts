export interface Position {
  /** How much of the utterance has been heard. */
  positionMs: number;
  /** False before it begins, while it is held, and once it is over. */
  playing: boolean;
}

/** Maps an audio clock to a place in an utterance, which is played in runs with gaps between. */
export class Timeline {
  private readonly runs: { clockMs: number; fromMs: number }[] = [];
  private limitMs = Infinity;

  /** The utterance goes on from `fromMs` when the clock reads `clockMs`. */
  run(clockMs: number, fromMs: number): void {
    this.runs.push({ clockMs, fromMs });
    this.limitMs = Infinity;
  }

  /** The latest run reaches no further than this place. */
  limit(positionMs: number): void {
    this.limitMs = positionMs;
  }

  at(clockMs: number): Position {
    const index = this.runs.findLastIndex((run) => run.clockMs <= clockMs);
    const run = this.runs[index];
    if (!run) return { positionMs: 0, playing: false };
    const limitMs = this.runs[index + 1]?.fromMs ?? this.limitMs;
    const positionMs = run.fromMs + clockMs - run.clockMs;
    return { positionMs: Math.min(positionMs, limitMs), playing: positionMs < limitMs };
  }
}
