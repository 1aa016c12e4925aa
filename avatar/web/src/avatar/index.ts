/** The avatar on a canvas. It knows nothing of the connection: the page tells it what to do. */

import type { Speech } from "./lips";
import { FramePacer } from "./pacer";
import { Performer, type State } from "./performer";
import { type AvatarOptions, loadPuppet } from "./puppet";
import { isSoftwareRendered, Stage } from "./stage";

export type { AvatarOptions, Speech, State };

export interface Avatar {
  /** What is wrong with the file or its settings, in words for the operator. */
  warnings: string[];
  setState(state: State): void;
  /** `neutral`, `happy`, `sorry`, `surprised`, `puzzled`, or a name from `shapes`. */
  setExpression(name: string): void;
  /** `wave`, `nod` or `shake`. Other names do nothing. */
  gesture(name: string): void;
  /** `x` runs from -1, the visitor's left, to 1, and `y` from -1, down, to 1. */
  lookAt(x: number, y: number): void;
  /** `source` is asked on each frame what is being heard, so the lips follow the audio's clock. */
  setSpeech(source: () => Speech | null): void;
  dispose(): void;
}

/** Size the canvas with CSS: its pixel size is set here. Rejects if the file cannot be shown. */
export async function createAvatar(
  canvas: HTMLCanvasElement,
  options: AvatarOptions,
): Promise<Avatar> {
  const puppet = await loadPuppet(options);
  const software = isSoftwareRendered();
  const stage = new Stage(canvas, puppet, software);
  const pacer = new FramePacer(software);
  const performer = new Performer(Math.random);
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  let speech: () => Speech | null = () => null;

  let request = requestAnimationFrame(function frame(nowMs) {
    request = requestAnimationFrame(frame);
    if (!stage.finishFrame()) return;
    pacer.finished(nowMs);
    const heard = speech();
    if (!pacer.isDue(nowMs, heard !== null || performer.isGesturing)) return;
    const elapsedMs = pacer.started(nowMs);
    // The lips show what will be heard when this frame reaches the screen.
    const ahead = heard && { ...heard, positionMs: heard.positionMs + pacer.delayMs };
    puppet.strike(performer.advance(elapsedMs, ahead, reducedMotion.matches), elapsedMs);
    stage.startFrame(pacer.quality);
  });

  return {
    warnings: puppet.warnings,
    setState: (state) => {
      performer.state = state;
    },
    setExpression: (name) => {
      performer.expression = name;
    },
    gesture: (name) => performer.gesture(name),
    lookAt: (x, y) => performer.lookAt(x, y),
    setSpeech: (source) => {
      speech = source;
    },
    dispose: () => {
      cancelAnimationFrame(request);
      stage.dispose();
      puppet.dispose();
    },
  };
}
