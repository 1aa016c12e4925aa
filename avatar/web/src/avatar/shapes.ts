/** Works out which of a file's morphs or VRM expressions make each of our shapes. */

import visemeMaps from "../../assets/visemes.json";
import type { Weights } from "./lips";
import { ARKIT_FACES, VRM_FACES } from "./looks";

export type ShapeMap = Record<string, Weights>;

export interface Controls {
  morphs: readonly string[];
  /** The VRM expressions that move something, or null if the file is not a VRM. */
  expressions: readonly string[] | null;
}

/** One of a file's controls, and how far a shape of ours drives it. */
export interface Drive {
  kind: "morph" | "expression";
  name: string;
  weight: number;
}

export const VISEMES = Object.keys(visemeMaps.arkit);
const VOWELS = ["aa", "E", "ih", "oh", "ou"];
/** Ready Player Me and others spell three of the Oculus names differently. */
const OCULUS_SPELLINGS: Record<string, string> = { ih: "I", oh: "O", ou: "U" };
const NAMES_SHOWN = 6;

export function resolveShapes(
  controls: Controls,
  own: ShapeMap = {},
): { drives: Map<string, Drive[]>; warnings: string[] } {
  const morphs = (weights: Weights = {}) => match("morph", controls.morphs, weights);
  const expressions = (weights: Weights = {}) =>
    match("expression", controls.expressions ?? [], weights);
  const either = (weights: Weights = {}) =>
    Object.entries(weights).flatMap(([name, weight]) =>
      first(expressions({ [name]: weight }), morphs({ [name]: weight })),
    );
  const arkit: ShapeMap = { ...visemeMaps.arkit, ...ARKIT_FACES };
  const vrm: ShapeMap = { ...visemeMaps.vrm, ...VRM_FACES };
  const ownShapes = new Map(Object.entries(own).map(([name, weights]) => [ourName(name), weights]));

  const drives = new Map<string, Drive[]>();
  for (const name of new Set([...Object.keys(arkit), ...ownShapes.keys()])) {
    const spellings = VISEMES.includes(name) ? [name, OCULUS_SPELLINGS[name] ?? name] : [];
    const oculus = spellings.flatMap((spelling) => [`viseme_${spelling}`, `v_${spelling}`]);
    const found = first(
      either(ownShapes.get(name)),
      ...oculus.map((morph) => morphs({ [morph]: 1 })),
      expressions(vrm[name]),
      either(arkit[name]),
      ...spellings.map((morph) => morphs({ [morph]: 1 })),
    );
    if (found.length > 0) drives.set(name, found);
  }
  fillConsonants(drives);

  const warnings = Object.entries(own).flatMap(([shape, weights]) =>
    Object.keys(weights)
      .filter((name) => either({ [name]: 1 }).length === 0)
      .map(
        (name) => `The shape "${shape}" names "${name}", which the avatar lacks. ${has(controls)}`,
      ),
  );
  if (!VOWELS.some((vowel) => drives.has(vowel))) warnings.push(whyLipsAreStill(controls));
  return { drives, warnings };
}

/** A file with only vowels makes its consonants from them, as a VRM does. */
function fillConsonants(drives: Map<string, Drive[]>): void {
  for (const [viseme, vowels] of Object.entries<Weights>(visemeMaps.vrm)) {
    if (drives.has(viseme)) continue;
    const mixed = Object.entries(vowels).flatMap(([vowel, share]) =>
      (drives.get(vowel === "ee" ? "E" : vowel) ?? []).map((drive) => ({
        ...drive,
        weight: drive.weight * share,
      })),
    );
    if (mixed.length > 0) drives.set(viseme, mixed);
  }
}

function ourName(typed: string): string {
  const known = [...VISEMES, ...Object.keys(ARKIT_FACES)];
  return known.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed;
}

function match(kind: Drive["kind"], available: readonly string[], weights: Weights): Drive[] {
  return Object.entries(weights).flatMap(([wanted, weight]) =>
    first(
      available.filter((name) => name === wanted),
      available.filter((name) => plain(name) === plain(wanted)),
    ).map((name) => ({ kind, name, weight })),
  );
}

/** Exporters add a prefix, change the case and shorten the side: `blendShape1.EyeBlink_L`. */
function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/[._]l$/, "left")
    .replace(/[._]r$/, "right")
    .replace(/^.*\./, "")
    .replace(/[\s_-]/g, "");
}

function first<T>(...candidates: T[][]): T[] {
  return candidates.find((found) => found.length > 0) ?? [];
}

function whyLipsAreStill(controls: Controls): string {
  const start = "The avatar cannot move its lips:";
  if (controls.expressions) {
    return `${start} its VRM expressions aa, ih, ou, ee and oh are missing or empty. Export it with them.`;
  }
  if (controls.morphs.length === 0) {
    return `${start} the file has no morph targets. Export it with ARKit or Oculus blend shapes.`;
  }
  return `${start} none of its mouth shapes has an ARKit or Oculus name. Map them under shapes in kiosk.toml. ${has(controls)}`;
}

function has({ morphs, expressions }: Controls): string {
  const names = [...(expressions ?? []), ...morphs];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return `It has ${names.slice(0, NAMES_SHOWN).join(", ") || "no shapes"}${more}.`;
}
