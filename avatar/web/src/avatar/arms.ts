/** Lowers the arms from a T or an A pose, and waves the right one. */

import { Matrix4, Quaternion, Vector3 } from "three";
import type { Pose } from "./performer";
import type { Skeleton } from "./skeleton";

const FORWARD = new Vector3(0, 0, 1);
const DOWN = new Vector3(0, -1, 0);
// Directions for the right arm, which is on the visitor's left. The left arm mirrors them.
const HANGING = { upper: new Vector3(-0.2, -1, -0.02), lower: new Vector3(-0.08, -1, 0.3) };
const WAVING = { upper: new Vector3(-0.16, -0.58, 0.8), lower: new Vector3(0.05, 1, 0.22) };
/** The forearm passes through the front on its way up, as an elbow must. */
const HALFWAY = new Vector3(-0.25, 0, 1.4);
const SWING_RADIANS = { lower: 0.05, hand: 0.24 };

export function poseArm(skeleton: Skeleton, side: "left" | "right", wave: Pose["wave"]): void {
  const upper = skeleton[`${side}UpperArm`];
  const lower = skeleton[`${side}LowerArm`];
  const hand = skeleton[`${side}Hand`];
  if (!upper || !lower || !hand) return;
  const { raised, swing } = side === "right" ? wave : { raised: 0, swing: 0 };
  const mirror = new Vector3(side === "right" ? 1 : -1, 1, 1);
  const upperAim = HANGING.upper.clone().lerp(WAVING.upper, raised).multiply(mirror);
  const lowerAim = HANGING.lower
    .clone()
    .lerp(HALFWAY, raised)
    .lerp(HALFWAY.clone().lerp(WAVING.lower, raised), raised)
    .applyAxisAngle(FORWARD, swing * SWING_RADIANS.lower)
    .multiply(mirror)
    .normalize();

  // At rest an elbow bends forwards. The upper arm twists so that it bends towards the forearm.
  const upperTurn = rotation([lower.place.clone().sub(upper.place), FORWARD], [upperAim, lowerAim]);
  const forearm = hand.place.clone().sub(lower.place).normalize();
  const lowerTurn = new Quaternion()
    .setFromUnitVectors(forearm.clone().applyQuaternion(upperTurn), lowerAim)
    .multiply(upperTurn);

  const [fingers, palm] = restingHand(skeleton, forearm);
  const facing = (aim: Vector3) => rotation([fingers, palm], [aim, FORWARD]);
  const upright = new Vector3(-0.1, 1, 0.05).applyAxisAngle(FORWARD, swing * SWING_RADIANS.hand);
  const handTurn = lowerTurn.clone().slerp(facing(upright), raised ** 3);
  // The forearm takes half of the twist, or the wrist would be wrung thin.
  const twisted = rotation([forearm, palm], [lowerAim, palm.clone().applyQuaternion(handTurn)]);

  upper.turn(upperTurn);
  lower.turn(lowerTurn.slerp(twisted, 0.5));
  hand.turn(handTurn);
}

/** Where the right hand's fingers point and its palm faces. Without knuckles, as in a T pose. */
function restingHand(skeleton: Skeleton, forearm: Vector3): [Vector3, Vector3] {
  const { rightHand, rightIndexProximal, rightLittleProximal } = skeleton;
  if (!rightHand || !rightIndexProximal || !rightLittleProximal) return [forearm, DOWN];
  const index = rightIndexProximal.place.clone().sub(rightHand.place);
  const little = rightLittleProximal.place.clone().sub(rightHand.place);
  return [index.clone().add(little), index.cross(little)];
}

/** Takes one direction onto another, twisting so that their second directions agree. */
function rotation(from: [Vector3, Vector3], to: [Vector3, Vector3]): Quaternion {
  return orientation(...to).multiply(orientation(...from).invert());
}

function orientation(along: Vector3, towards: Vector3): Quaternion {
  return new Quaternion().setFromRotationMatrix(
    new Matrix4().lookAt(along, new Vector3(), towards),
  );
}
