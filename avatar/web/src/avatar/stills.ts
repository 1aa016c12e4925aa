/** Single frames on demand, for contact sheets and tests. It is not part of the pages. */

import { Performer, type State } from "./performer";
import { type AvatarOptions, loadPuppet } from "./puppet";
import { Stage } from "./stage";

export { createAvatar } from "./index";

export interface Still {
  state?: State;
  expression?: string;
  viseme?: string;
  gaze?: [number, number];
  /** A gesture's name, and the milliseconds since it began. */
  gesture?: [string, number];
  blink?: number;
}

const SETTLE_MS = 1500;

export async function openStudio(
  canvas: HTMLCanvasElement,
  options: AvatarOptions,
  matte: boolean,
) {
  const puppet = await loadPuppet(options);
  const stage = new Stage(canvas, puppet, true);

  /** Returns a PNG as a data URL. */
  async function take(still: Still): Promise<string> {
    const performer = new Performer(() => 0.5);
    performer.state = still.state ?? "idle";
    performer.expression = still.expression ?? "neutral";
    performer.lookAt(...(still.gaze ?? [0, 0]));
    const [gesture, gestureMs] = still.gesture ?? ["", 0];
    performer.gesture(gesture);
    const visemes = [{ viseme: still.viseme ?? "sil", start_ms: 0, end_ms: 1 }];
    performer.advance(SETTLE_MS, null);
    const pose = performer.advance(gestureMs, { visemes, positionMs: 0 });
    pose.shapes.blink = still.blink ?? 0;
    puppet.strike(pose, 0);
    stage.startFrame({ pixels: Number.POSITIVE_INFINITY, matte });
    while (!stage.finishFrame()) await new Promise(requestAnimationFrame);
    return canvas.toDataURL();
  }

  return { warnings: puppet.warnings, take };
}
