import { expect, test } from "vitest";
import { mouthAt } from "./lips";

const speak = (...names: string[]) =>
  names.map((viseme, index) => ({ viseme, start_ms: 100 * index, end_ms: 100 * index + 100 }));

test("the lips meet for a P, whatever is beside it", () => {
  expect(mouthAt({ visemes: speak("aa", "PP", "oh"), positionMs: 150 })).toEqual({ PP: 1 });
});

test("the lips round before the vowel of 'two'", () => {
  const { DD = 0, ou = 0 } = mouthAt({ visemes: speak("DD", "ou"), positionMs: 70 });
  expect(ou).toBeGreaterThan(DD);
});

test("weights never add up to more than one, and end at rest", () => {
  const visemes = speak("SS", "aa", "FF", "ou", "nn", "E");
  for (let positionMs = 0; positionMs < 700; positionMs += 7) {
    const total = Object.values(mouthAt({ visemes, positionMs })).reduce((a, b) => a + b, 0);
    expect(total).toBeLessThanOrEqual(1 + 1e-9);
  }
  expect(mouthAt({ visemes, positionMs: 900 })).toEqual({});
});
