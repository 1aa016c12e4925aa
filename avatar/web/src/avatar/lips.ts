/** Timed visemes to mouth shapes. Neighbouring sounds shape each other, as they do in speech. */

import { ramp } from "./curves";

export interface Speech {
  /** In order of time. */
  visemes: readonly { viseme: string; start_ms: number; end_ms: number }[];
  positionMs: number;
}

export type Weights = Record<string, number>;

/** How strongly a sound holds the mouth, and how long before and after it is felt. */
interface Pull {
  strength: number;
  leadMs: number;
  trailMs: number;
}

const VOWEL: Pull = { strength: 1, leadMs: 90, trailMs: 90 };
// Lips round well before the vowel is heard: the "t" of "two" is already rounded.
const ROUNDED: Pull = { strength: 1.3, leadMs: 150, trailMs: 110 };
// These are made with the tongue, so the lips mostly keep the shape of the vowels around them.
const TONGUE: Pull = { strength: 0.45, leadMs: 60, trailMs: 60 };
const TEETH: Pull = { strength: 1.4, leadMs: 70, trailMs: 60 };
const PULLS: Record<string, Pull> = {
  sil: { strength: 0.6, leadMs: 40, trailMs: 20 },
  oh: ROUNDED,
  ou: ROUNDED,
  DD: TONGUE,
  kk: TONGUE,
  nn: TONGUE,
  TH: TEETH,
  CH: TEETH,
  SS: TEETH,
};
/** These sounds are not believed unless the lips meet, so they override their neighbours. */
const CLOSURES = new Set(["PP", "FF"]);
const CLOSING_MS = 55;
const REACH_MS = ROUNDED.leadMs;
/** The pull of the resting mouth, which takes over as the last sound fades. */
const REST_STRENGTH = 0.4;

/** The weight of each viseme at this moment. They add up to 1 at most. */
export function mouthAt({ visemes, positionMs }: Speech): Weights {
  const pulls: Weights = {};
  let total = 0;
  let closure = { viseme: "PP", weight: 0 };
  for (const { viseme, start_ms, end_ms } of visemes) {
    if (end_ms < positionMs - REACH_MS) continue;
    if (start_ms > positionMs + REACH_MS) break;
    const felt = (leadMs: number, trailMs: number) =>
      ramp(start_ms - leadMs, start_ms, positionMs) * ramp(end_ms + trailMs, end_ms, positionMs);
    if (CLOSURES.has(viseme)) {
      const weight = felt(CLOSING_MS, CLOSING_MS);
      if (weight > closure.weight) closure = { viseme, weight };
    } else {
      const { strength, leadMs, trailMs } = PULLS[viseme] ?? VOWEL;
      const pull = strength * felt(leadMs, trailMs) ** 2;
      pulls[viseme] = (pulls[viseme] ?? 0) + pull;
      total += pull;
    }
  }
  const share = (1 - closure.weight) / Math.max(total, REST_STRENGTH);
  const weights = Object.entries(pulls).map(([viseme, pull]) => [viseme, pull * share] as const);
  weights.push([closure.viseme, closure.weight]);
  return Object.fromEntries(weights.filter(([, weight]) => weight > 0));
}
