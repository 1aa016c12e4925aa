/** Turns what the avatar is told into a pose for each frame. Time and chance come from outside. */

import { approach, clamp, ramp, sine } from "./curves";
import { mouthAt, type Speech, type Weights } from "./lips";
import {
  EXPRESSION_HEADS,
  GESTURES,
  type Gesture,
  type Look,
  type Movement,
  STATES,
  type Turn,
} from "./looks";

export type State = keyof typeof STATES;

export interface Pose {
  /** By our names: visemes, expressions, states and reflexes such as `blink`. */
  shapes: Weights;
  head: Turn;
  /** Within the head. */
  eyes: { yaw: number; pitch: number };
  lean: number;
  /** From -1, out, to 1, in. */
  breath: number;
  wave: { raised: number; swing: number };
}

/** Radians to the edge of the gaze's range, and the share of that which the head takes on. */
const GAZE = { yaw: 0.5, pitch: 0.3, headShare: 0.55 };
/** Radians beyond which an eye would show only white. */
const EYE_LIMIT = { yaw: 0.42, pitch: 0.26 };
/** The eyes arrive first and the head follows. */
const LAG_MS = { eyes: 45, head: 260, face: 170, mouthAtRest: 60, emphasis: 220 };
const BLINK = { closingMs: 70, openingMs: 130, leastGapMs: 1800, mostGapMs: 5500 };
const DART = { radians: 0.035, leastGapMs: 600, mostGapMs: 2400 };
const BREATH_MS = 4300;
/** How much an expression yields while the lips are shaping a sound. */
const EXPRESSION_YIELD = 0.5;
/** With longer frames a blink would hold the eyes shut, and a swing would be a jerk. */
const SMOOTH_FRAME_MS = 130;

export class Performer {
  state: State = "idle";
  expression = "neutral";
  private timeMs = 0;
  private target = { yaw: 0, pitch: 0 };
  private gestures = new Map<Gesture, number>();
  private eased = new Map<string, number>();
  private face: Weights = { neutral: 1 };
  private mouth: Weights = {};
  private blinkAtMs = BLINK.leastGapMs;
  private dart = { yaw: 0, pitch: 0, untilMs: DART.mostGapMs };

  constructor(private readonly random: () => number) {}

  get isGesturing(): boolean {
    return this.gestures.size > 0;
  }

  gesture(name: string): void {
    const gesture = Object.hasOwn(GESTURES, name) && GESTURES[name];
    if (gesture && !this.gestures.has(gesture)) this.gestures.set(gesture, Number.NaN);
  }

  lookAt(x: number, y: number): void {
    this.target = { yaw: clamp(x, -1, 1) * GAZE.yaw, pitch: clamp(y, -1, 1) * GAZE.pitch };
  }

  /** With `reducedMotion` the avatar makes only the movements that carry meaning. */
  advance(elapsedMs: number, speech: Speech | null, reducedMotion = false): Pose {
    this.timeMs += elapsedMs;
    const smooth = elapsedMs < SMOOTH_FRAME_MS;
    const vigour = reducedMotion ? 0 : 1;
    const ease = (name: string, goal: number, lagMs: number) => {
      const value = approach(this.eased.get(name) ?? 0, goal, elapsedMs, lagMs);
      this.eased.set(name, value);
      return value;
    };

    this.mouth = speech ? mouthAt(speech) : faded(this.mouth, {}, elapsedMs, LAG_MS.mouthAtRest);
    const { aa = 0, E = 0, oh = 0 } = this.mouth;
    const emphasis = ease("emphasis", vigour * (aa + E + oh), LAG_MS.emphasis);

    const look: Look = STATES[this.state] ?? {};
    const movements = this.movements(vigour);
    const sway = this.sway(vigour, emphasis);
    const turn = (axis: keyof Turn, toTarget: number) => {
      const held = (look.head?.[axis] ?? 0) + (EXPRESSION_HEADS[this.expression]?.[axis] ?? 0);
      const gestured = movements.reduce((sum, { head }) => sum + (head?.[axis] ?? 0), 0);
      return ease(axis, toTarget * GAZE.headShare + held, LAG_MS.head) + gestured + sway[axis];
    };
    const head = {
      yaw: turn("yaw", this.target.yaw),
      pitch: turn("pitch", this.target.pitch),
      roll: turn("roll", 0),
    };

    const dart = this.currentDart();
    // The eyes hold their target while the head moves under them.
    const aim = (axis: "yaw" | "pitch") => {
      const goal = this.target[axis] + (look.glance?.[axis] ?? 0) + vigour * dart[axis];
      const angle = ease(`eyes ${axis}`, goal, LAG_MS.eyes) - head[axis];
      return clamp(angle, -EYE_LIMIT[axis], EYE_LIMIT[axis]);
    };
    const eyes = { yaw: aim("yaw"), pitch: aim("pitch") };
    const blink = this.blink() * Number(smooth);
    const lids = ((1 - blink) * eyes.pitch) / (2 * EYE_LIMIT.pitch);
    const reflexes = { blink, emphasis, lookUp: Math.max(0, lids), lookDown: Math.max(0, -lids) };
    const { raised = 0, swing = 0 } = movements.find(({ wave }) => wave)?.wave ?? {};

    return {
      shapes: { ...this.faceShapes(elapsedMs), ...reflexes, ...this.mouth },
      head,
      eyes,
      lean: ease("lean", look.lean ?? 0, LAG_MS.head),
      breath: vigour * sine(this.timeMs, BREATH_MS),
      wave: { raised, swing },
    };
  }

  private faceShapes(elapsedMs: number): Weights {
    this.face = faded(this.face, { [this.expression]: 1, [this.state]: 1 }, elapsedMs, LAG_MS.face);
    const { PP = 0, ou = 0, oh = 0 } = this.mouth;
    const talking = this.state === "speaking" ? 1 : 0;
    // A smile cannot round its lips, and a dropped jaw cannot close them.
    const room = (1 - EXPRESSION_YIELD * talking * 0.4) * (1 - EXPRESSION_YIELD * (ou + oh));
    return Object.fromEntries(
      Object.entries(this.face).map(([name, weight]) => [
        name,
        weight * room * (name === "surprised" ? 1 - PP : 1),
      ]),
    );
  }

  private movements(vigour: number): Movement[] {
    const movements: Movement[] = [];
    for (const [gesture, since] of this.gestures) {
      // It starts with the first frame that shows it, however long ago the last frame was.
      const startMs = Number.isNaN(since) ? this.timeMs : since;
      this.gestures.set(gesture, startMs);
      if (this.timeMs - startMs >= gesture.durationMs) this.gestures.delete(gesture);
      else movements.push(gesture.at(this.timeMs - startMs, vigour));
    }
    return movements;
  }

  /** Periods with no common beat, so the drift never looks like a loop. */
  private sway(vigour: number, emphasis: number): Turn {
    const wave = (periodMs: number) => vigour * sine(this.timeMs, periodMs);
    return {
      yaw: 0.018 * wave(7300) + 0.008 * wave(3100) + 0.07 * emphasis * wave(2300),
      pitch: 0.01 * wave(5900) - 0.05 * emphasis,
      roll: 0.012 * wave(9700) + 0.04 * emphasis * wave(3700),
    };
  }

  private blink(): number {
    const sinceMs = this.timeMs - this.blinkAtMs;
    if (sinceMs > BLINK.openingMs) this.blinkAtMs = this.soon(BLINK);
    return ramp(-BLINK.closingMs, 0, sinceMs) * ramp(BLINK.openingMs, 0, sinceMs);
  }

  /** Eyes that hold perfectly still seem to stare. */
  private currentDart(): { yaw: number; pitch: number } {
    if (this.timeMs > this.dart.untilMs) {
      const offset = () => (2 * this.random() - 1) * DART.radians;
      this.dart = { yaw: offset(), pitch: offset() / 2, untilMs: this.soon(DART) };
    }
    return this.dart;
  }

  private soon({ leastGapMs, mostGapMs }: { leastGapMs: number; mostGapMs: number }): number {
    return this.timeMs + leastGapMs + this.random() * (mostGapMs - leastGapMs);
  }
}

/** Eases every weight towards its goal, and forgets those that have died away. */
function faded(weights: Weights, goals: Weights, elapsedMs: number, lagMs: number): Weights {
  const next = Object.keys({ ...weights, ...goals }).map(
    (name) => [name, approach(weights[name] ?? 0, goals[name] ?? 0, elapsedMs, lagMs)] as const,
  );
  return Object.fromEntries(next.filter(([name, weight]) => weight > 0.005 || name in goals));
}
