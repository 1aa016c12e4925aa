/** Decides when to draw and how finely, from how long frames take. Time comes from outside. */

export interface Quality {
  /** The most pixels to draw. The picture is stretched to the canvas. */
  pixels: number;
  matte: boolean;
}

const GPU_LEVELS: Quality[] = [
  { pixels: 4_000_000, matte: false },
  { pixels: 1_500_000, matte: false },
  { pixels: 800_000, matte: true },
  { pixels: 350_000, matte: true },
];
const SOFTWARE_LEVELS: Quality[] = [
  { pixels: 300_000, matte: true },
  { pixels: 160_000, matte: true },
];
/** A level is too slow when the median of this many frames takes longer than this. */
const SLOW = { frames: 15, gpuMs: 40, softwareMs: 120 };
/** Without a GPU, drawing takes the cores that recognise speech: it gets this share of the time. */
const SOFTWARE_SHARE = { lively: 0.25, still: 0.06 };
/** So that one frame held up by other work, or by compiling shaders, does not freeze the face. */
const LONGEST_GAP_MS = 3000;
/** Past this the lips would run visibly ahead if the next frame were quick. */
const LONGEST_DELAY_MS = 100;

export class FramePacer {
  private levels: Quality[];
  private recentMs: number[] = [];
  private startMs = Number.NEGATIVE_INFINITY;
  private drawing = false;

  constructor(private readonly software: boolean) {
    this.levels = software ? SOFTWARE_LEVELS : GPU_LEVELS;
  }

  get quality(): Quality {
    return this.levels[0] as Quality;
  }

  /** How long a frame takes to reach the screen. */
  get delayMs(): number {
    return Math.min(this.usualMs, LONGEST_DELAY_MS);
  }

  /** `lively` while the avatar is speaking or gesturing. */
  isDue(nowMs: number, lively: boolean): boolean {
    if (!this.software) return true;
    const gapMs = this.usualMs / SOFTWARE_SHARE[lively ? "lively" : "still"];
    return nowMs - this.startMs >= Math.min(gapMs, LONGEST_GAP_MS);
  }

  /** Returns the time since the last frame started. */
  started(nowMs: number): number {
    const elapsedMs = Math.min(nowMs - this.startMs, LONGEST_GAP_MS);
    this.startMs = nowMs;
    this.drawing = true;
    return elapsedMs;
  }

  finished(nowMs: number): void {
    if (!this.drawing) return;
    this.drawing = false;
    this.recentMs = [...this.recentMs, nowMs - this.startMs].slice(-SLOW.frames);
    const slow = this.usualMs > (this.software ? SLOW.softwareMs : SLOW.gpuMs);
    if (slow && this.recentMs.length === SLOW.frames && this.levels.length > 1) {
      this.levels = this.levels.slice(1);
      this.recentMs = [this.usualMs];
    }
  }

  private get usualMs(): number {
    return this.recentMs.toSorted((a, b) => a - b)[(this.recentMs.length - 1) >> 1] ?? 0;
  }
}
