/** Sets a file's morphs and VRM expressions from our shapes. */

import type { VRM } from "@pixiv/three-vrm";
import { Mesh, type Object3D } from "three";
import type { Weights } from "./lips";
import { type Drive, resolveShapes, type ShapeMap } from "./shapes";

/** A weight too small to see is dropped, since every live morph costs time for every vertex. */
const LEAST_WEIGHT = 0.01;

export class Face {
  readonly warnings: string[];
  private readonly drives: Map<string, Drive[]>;
  private readonly morphs = new Map<string, { influences: number[]; index: number }[]>();

  constructor(
    root: Object3D,
    private readonly vrm: VRM | undefined,
    shapes?: ShapeMap,
  ) {
    root.traverse((mesh) => {
      if (!(mesh instanceof Mesh) || !mesh.morphTargetInfluences) return;
      for (const [name, index] of Object.entries(mesh.morphTargetDictionary ?? {})) {
        const slot = { influences: mesh.morphTargetInfluences, index };
        this.morphs.set(name, [...(this.morphs.get(name) ?? []), slot]);
      }
    });
    const bound = vrm?.expressionManager?.expressions.filter(({ binds }) => binds.length > 0) ?? [];
    const controls = {
      morphs: [...this.morphs.keys()],
      expressions: vrm ? bound.map(({ expressionName }) => expressionName) : null,
    };
    ({ drives: this.drives, warnings: this.warnings } = resolveShapes(controls, shapes));
  }

  show(shapes: Weights): void {
    const totals = { morph: new Map<string, number>(), expression: new Map<string, number>() };
    for (const [shape, drives] of this.drives) {
      for (const { kind, name, weight } of drives) {
        totals[kind].set(name, (totals[kind].get(name) ?? 0) + weight * (shapes[shape] ?? 0));
      }
    }
    for (const [name, total] of totals.expression) {
      this.vrm?.expressionManager?.setValue(name, total);
    }
    // First, because it overwrites the morphs that its expressions use.
    this.vrm?.expressionManager?.update();
    for (const [name, total] of totals.morph) {
      for (const { influences, index } of this.morphs.get(name) ?? []) {
        influences[index] = Math.abs(total) < LEAST_WEIGHT ? 0 : Math.min(total, 1);
      }
    }
  }
}
