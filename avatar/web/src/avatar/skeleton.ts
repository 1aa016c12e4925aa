/** Finds the bones of a VRM or a GLB, and turns them without regard to their own axes. */

import type { VRM } from "@pixiv/three-vrm";
import { type Object3D, Quaternion, Vector3 } from "three";

/** VRM's name for each bone that we move or measure, then Mixamo's and other common ones. */
const ALIASES = {
  hips: ["pelvis"],
  spine: ["spine01"],
  neck: ["neck01"],
  head: [],
  leftEye: ["eyel"],
  rightEye: ["eyer"],
  leftUpperArm: ["leftarm", "upperarml"],
  leftLowerArm: ["leftforearm", "lowerarml", "forearml"],
  leftHand: ["handl"],
  rightUpperArm: ["rightarm", "upperarmr"],
  rightLowerArm: ["rightforearm", "lowerarmr", "forearmr"],
  rightHand: ["handr"],
  rightIndexProximal: ["righthandindex1", "index01r"],
  rightLittleProximal: ["righthandpinky1", "pinky01r"],
} satisfies Record<string, string[]>;

export type BoneName = keyof typeof ALIASES;
export type Skeleton = Partial<Record<BoneName, Joint>>;

export class Joint {
  /** Where it is in the file's own pose. */
  readonly place: Vector3;
  private readonly rest: Quaternion;

  constructor(private readonly node: Object3D) {
    this.place = node.getWorldPosition(new Vector3());
    this.rest = node.getWorldQuaternion(new Quaternion());
  }

  /** Sets how it is turned from the file's pose, in the world's axes. Turn parents first. */
  turn(rotation: Quaternion): void {
    const parent = this.node.parent?.getWorldQuaternion(new Quaternion()) ?? new Quaternion();
    this.node.quaternion.copy(parent.invert().multiply(rotation).multiply(this.rest));
  }
}

export function findSkeleton(root: Object3D, vrm: VRM | undefined): Skeleton {
  const nodes = new Map<string, Object3D>();
  root.traverse((node) => {
    const name = node.name.toLowerCase().replace(/^mixamorig\d*|[^a-z0-9]/g, "");
    if (node.type === "Bone" || !nodes.has(name)) nodes.set(name, node);
  });
  const skeleton: Skeleton = {};
  for (const name of Object.keys(ALIASES) as BoneName[]) {
    const node = vrm
      ? vrm.humanoid.getRawBoneNode(name)
      : [name.toLowerCase(), ...ALIASES[name]].map((alias) => nodes.get(alias)).find(Boolean);
    if (node) skeleton[name] = new Joint(node);
  }
  return skeleton;
}
