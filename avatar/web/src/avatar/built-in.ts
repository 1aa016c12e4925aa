/** Proportions and a resting face for assets/avatar.glb. No other file is reshaped. */

import type { Object3D } from "three";
import { both } from "./looks";
import type { ShapeMap } from "./shapes";

/** Moves are in metres, and the slope in radians. */
const SHOULDER = { slope: 0.2, inwards: 0.006, up: 0.005 };
const ARM = { scale: 0.9, inwards: 0.002 };
const HEAD = { scale: 1.02, down: 0.02 };

/** Held under every expression. Lids that clear the iris are what makes a face stare. */
export const RESTING = "resting eyes";

export const BUILT_IN_SHAPES: ShapeMap = {
  [RESTING]: { ...both("eyeBlink", 0.11), ...both("eyeSquint", 0.25) },
  neutral: {
    ...both("mouthSmile", 0.48),
    ...both("cheekSquint", 0.3),
    ...both("browOuterUp", 0.15),
  },
};

/** The file's bones are all unturned, so their axes are the world's. */
export function reshape(root: Object3D): void {
  const bone = (name: string) => root.getObjectByName(name) as Object3D;
  for (const [side, outwards] of Object.entries({ Left: 1, Right: -1 })) {
    const shoulder = bone(`${side}Shoulder`);
    shoulder.rotation.z = -outwards * SHOULDER.slope;
    shoulder.position.x -= outwards * SHOULDER.inwards;
    shoulder.position.y += SHOULDER.up;
    const arm = bone(`${side}Arm`);
    arm.position.x -= outwards * ARM.inwards;
    arm.scale.setScalar(ARM.scale);
  }
  bone("Head").position.y -= HEAD.down;
  bone("Head").scale.setScalar(HEAD.scale);
}
