const USUAL_RATE = 22_050; // Piper's, so that the first reply need not wait for a new context.

/** The browser's sound output, which may stay blocked until the visitor touches the page. */
export class Loudspeaker {
  /** Resolves once the browser lets the page make sound. */
  readonly whenAllowed: Promise<void>;
  allowed = false;
  private output = new AudioContext({ sampleRate: USUAL_RATE });
  private readonly element = new Audio();

  constructor() {
    this.whenAllowed = this.output.resume().then(() => {
      this.allowed = true;
    });
    for (const type of ["pointerup", "keydown", "click"]) {
      addEventListener(type, () => this.unlock(), { capture: true });
    }
  }

  /** Tries again. Browsers also allow sound once a microphone or camera is open. */
  unlock(): void {
    void this.output.resume();
    // A refusal leaves `allowed` false, which is how callers learn of it.
    if (this.element.srcObject) this.element.play().catch(() => {});
  }

  get latencyMs(): number {
    return 1000 * (this.output.outputLatency || 0);
  }

  /** Chunks join without clicks only in a context that runs at their own rate. */
  context(rate: number): AudioContext {
    if (this.output.sampleRate !== rate) {
      void this.output.close();
      this.output = new AudioContext({ sampleRate: rate });
    }
    return this.output;
  }

  /** Through an element, since that is the path whose echo browsers cancel. */
  playTrack(track: MediaStreamTrack): void {
    this.element.srcObject = new MediaStream([track]);
    this.unlock();
  }
}
