/** A loaded VRM or GLB file that can strike a pose. */

import { type VRM, VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import { Box3, Euler, MathUtils, type Object3D, Quaternion, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { poseArm } from "./arms";
import { BUILT_IN_SHAPES, RESTING, reshape } from "./built-in";
import { Face } from "./face";
import { bust, type Subject } from "./framing";
import { recolour } from "./materials";
import type { Pose } from "./performer";
import type { ShapeMap } from "./shapes";
import { findSkeleton, type Skeleton } from "./skeleton";

export interface AvatarOptions {
  /** Of a VRM 0.x, VRM 1.0 or GLB file. */
  url: string;
  /** Whether the file is the engine's own, which is given its proportions here. */
  builtIn?: boolean;
  /** CSS colours, by the name of a material in the file. */
  colours?: Record<string, string>;
  /** For a viseme, expression or state of ours, the file's morphs and their weights. */
  shapes?: ShapeMap;
}

const BREATH_RADIANS = 0.007;
/** The shares of the head's turn that the back and the neck make. */
const SHARE = { spine: 0.12, neck: 0.5 };
/** Simulated hair and clothes fly apart on a longer step. */
const LONGEST_STEP_MS = 50;

export async function loadPuppet(options: AvatarOptions): Promise<Puppet> {
  const gltf = await new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .register((parser) => new VRMLoaderPlugin(parser))
    .loadAsync(options.url)
    .catch((cause: Error) => {
      const cure = "Use a VRM or GLB file, exported without Draco or KTX2 compression.";
      throw new Error(`The avatar could not be loaded (${cause.message}). ${cure}`, { cause });
    });
  return new Puppet(gltf.scene, gltf.userData.vrm ?? undefined, options);
}

export class Puppet {
  readonly warnings: string[];
  readonly subject: Subject;
  private readonly face: Face;
  private readonly skeleton: Skeleton;

  constructor(
    readonly root: Object3D,
    private readonly vrm: VRM | undefined,
    { colours = {}, shapes, builtIn }: AvatarOptions,
  ) {
    if (vrm) VRMUtils.rotateVRM0(vrm);
    if (builtIn) reshape(root);
    root.updateMatrixWorld(true);
    // A mesh's bounds are those of its rest pose, so a raised hand could be culled.
    root.traverse((node) => {
      node.frustumCulled = false;
    });
    this.face = new Face(root, vrm, builtIn ? { ...BUILT_IN_SHAPES, ...shapes } : shapes);
    this.skeleton = findSkeleton(root, vrm);
    this.subject = this.measure();
    this.warnings = [...this.face.warnings, ...recolour(root, colours)];
    if (!this.skeleton.head) {
      this.warnings.push('The avatar cannot nod or turn: it has no bone named "Head".');
    }
  }

  strike(pose: Pose, elapsedMs: number): void {
    const { spine, neck, head } = this.skeleton;
    const { yaw, pitch, roll } = pose.head;
    const bow = pose.lean - pose.breath * BREATH_RADIANS;
    spine?.turn(turned(yaw * SHARE.spine, -bow, roll * SHARE.spine));
    neck?.turn(turned(yaw * SHARE.neck, pitch * SHARE.neck, roll * SHARE.neck));
    head?.turn(turned(yaw, pitch, roll));
    this.aimEyes(pose);
    poseArm(this.skeleton, "left", pose.wave);
    poseArm(this.skeleton, "right", pose.wave);
    this.face.show({ ...pose.shapes, [RESTING]: 1 - (pose.shapes.blink ?? 0) });
    this.vrm?.nodeConstraintManager?.update();
    this.vrm?.springBoneManager?.update(Math.min(elapsedMs, LONGEST_STEP_MS) / 1000);
  }

  dispose(): void {
    VRMUtils.deepDispose(this.root);
  }

  private aimEyes({ head, eyes }: Pose): void {
    if (this.vrm) {
      // The file says how far its eyes may turn, and whether by bones or by expressions.
      const { radToDeg } = MathUtils;
      this.vrm.lookAt?.applier.applyYawPitch(radToDeg(eyes.yaw), -radToDeg(eyes.pitch));
      return;
    }
    const sight = turned(head.yaw, head.pitch, head.roll).multiply(turned(eyes.yaw, eyes.pitch, 0));
    this.skeleton.leftEye?.turn(sight);
    this.skeleton.rightEye?.turn(sight);
  }

  private measure(): Subject {
    const box = new Box3().setFromObject(this.root, true);
    const { head, hips, leftUpperArm } = this.skeleton;
    const shoulders = leftUpperArm?.place.y ?? Number.NaN;
    if (head && shoulders < head.place.y && head.place.y < box.max.y) {
      const lowest = Math.max(box.min.y, hips?.place.y ?? box.min.y);
      return { ...bust(box.max.y, shoulders, lowest), centreX: head.place.x, depth: head.place.z };
    }
    box.expandByScalar(0.05 * box.getSize(new Vector3()).y);
    const { min, max } = box;
    const whole = { top: max.y, bottom: min.y, lowest: min.y, width: max.x - min.x };
    return { ...whole, centreX: (min.x + max.x) / 2, depth: max.z };
  }
}

function turned(yaw: number, pitch: number, roll: number): Quaternion {
  return new Quaternion().setFromEuler(new Euler(-pitch, yaw, roll, "YXZ"));
}
