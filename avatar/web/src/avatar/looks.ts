/** What each state, expression and gesture looks like. Angles are in radians. */

import arkit from "../../assets/arkit.json";
import { ramp, sine } from "./curves";
import type { Weights } from "./lips";

/** Positive `yaw` is to the visitor's right, `pitch` is up, and `roll` is anticlockwise to them. */
export interface Turn {
  yaw: number;
  pitch: number;
  roll: number;
}

export interface Look {
  head?: Partial<Turn>;
  /** Where the eyes go, away from the visitor. */
  glance?: { yaw: number; pitch: number };
  /** Towards the visitor, from the waist. */
  lean?: number;
}

export const STATES = {
  idle: {},
  listening: { head: { roll: 0.07, pitch: -0.02 }, lean: 0.06 },
  thinking: { head: { yaw: -0.1, pitch: 0.06, roll: -0.05 }, glance: { yaw: -0.36, pitch: 0.22 } },
  speaking: { lean: 0.02 },
  asking: { head: { roll: -0.08, pitch: 0.02 }, lean: 0.05 },
} satisfies Record<string, Look>;

export const EXPRESSION_HEADS: Record<string, Partial<Turn>> = {
  happy: { pitch: 0.02, roll: 0.03 },
  sorry: { pitch: -0.08, roll: 0.07 },
  surprised: { pitch: 0.05 },
  puzzled: { roll: -0.12, yaw: 0.05 },
};

export const both = (shape: string, weight: number): Weights => ({
  [`${shape}Left`]: weight,
  [`${shape}Right`]: weight,
});

/** The face of each expression, state and reflex, in ARKit's shapes. */
export const ARKIT_FACES: Record<string, Weights> = {
  ...arkit.faces,
  emphasis: { browInnerUp: 0.3, ...both("browOuterUp", 0.35) },
  lookUp: both("eyeLookUp", 1),
  lookDown: both("eyeLookDown", 1),
};

/** The same in VRM's expressions, which are drawn at full strength and so are used sparingly. */
export const VRM_FACES: Record<string, Weights> = {
  happy: { happy: 0.6 },
  sorry: { sad: 0.7 },
  surprised: { surprised: 0.8 },
  puzzled: { sad: 0.25, angry: 0.2 },
  blink: { blink: 1 },
};

export interface Movement {
  head?: Partial<Turn>;
  /** How far the hand is raised, from 0 to 1, and its swing, from -1 to 1. */
  wave?: { raised: number; swing: number };
}

export interface Gesture {
  durationMs: number;
  /** `vigour` scales the repeated part of the movement. */
  at(timeMs: number, vigour: number): Movement;
}

function headGesture(axis: keyof Turn, angle: number, periodMs: number): Gesture {
  const durationMs = 2 * periodMs;
  return {
    durationMs,
    at: (timeMs, vigour) => {
      const swell = ramp(0, 120, timeMs) * ramp(durationMs, periodMs / 2, timeMs);
      return { head: { [axis]: angle * swell * sine(timeMs, periodMs) * (0.5 + vigour / 2) } };
    },
  };
}

export const GESTURES: Record<string, Gesture> = {
  nod: headGesture("pitch", -0.17, 520),
  shake: headGesture("yaw", 0.22, 560),
  wave: {
    durationMs: 2600,
    at: (timeMs, vigour) => {
      const raised = ramp(0, 550, timeMs) * ramp(2600, 1950, timeMs);
      const swing = vigour * raised * sine(timeMs, 520);
      return { head: { roll: -0.05 * raised }, wave: { raised, swing } };
    },
  },
};
