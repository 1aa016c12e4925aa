/** Recolours a file's materials, and swaps them for cheaper ones. */

import {
  Color,
  type Material,
  Mesh,
  MeshLambertMaterial,
  MeshStandardMaterial,
  type Object3D,
} from "three";

/** Returns a warning for each colour that could not be used. */
export function recolour(root: Object3D, colours: Record<string, string>): string[] {
  const materials = meshesOf(root).flatMap((mesh) => mesh.material);
  const names = [...new Set(materials.map(({ name }) => name))].join(", ");
  return Object.entries(colours).flatMap(([name, css]) => {
    const named = materials.filter(
      (material) => material.name.toLowerCase() === name.toLowerCase(),
    );
    if (named.length === 0)
      return `The avatar has no material "${name}" to colour. It has ${names}.`;
    // A colour that three.js cannot read leaves the old value in place.
    const colour = new Color(Number.NaN, 0, 0).setStyle(css.trim().toLowerCase());
    if (Number.isNaN(colour.r))
      return `"${css}" is not a colour for "${name}". Write it as "#1f7a80".`;
    for (const material of named) {
      if ("color" in material && material.color instanceof Color) material.color.copy(colour);
    }
    return [];
  });
}

/** Drops highlights and normal maps, which take most of the time spent on each pixel. */
export function cheapen(root: Object3D): void {
  for (const mesh of meshesOf(root)) {
    mesh.material = Array.isArray(mesh.material) ? mesh.material.map(matte) : matte(mesh.material);
  }
}

function matte(material: Material): Material {
  if (!(material instanceof MeshStandardMaterial)) return material;
  const { name, color, map, emissive, emissiveMap, vertexColors } = material;
  const { side, transparent, opacity, alphaTest, depthWrite } = material;
  material.dispose();
  return new MeshLambertMaterial({
    ...{ name, color, map, emissive, emissiveMap, vertexColors },
    ...{ side, transparent, opacity, alphaTest, depthWrite },
  });
}

function meshesOf(root: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  root.traverse((node) => node instanceof Mesh && meshes.push(node));
  return meshes;
}
