import { afterEach, expect, test, vi } from "vitest";
import { SourceAge } from "./source-age";

afterEach(() => vi.restoreAllMocks());

const WALL_MS = 1.8e12;

/** The worst error after the first 200 ms, for packets every 20 ms and 60 looks a second. */
function worstErrorMs(age: SourceAge, fromMs: number, stampOf: (ms: number) => number): number {
  let worst = 0;
  for (let now = fromMs + 7; now < fromMs + 2000; now += 16.7) {
    vi.spyOn(performance, "now").mockReturnValue(now);
    vi.spyOn(Date, "now").mockReturnValue(WALL_MS + now);
    const error = Math.abs(age.ageMs(stampOf(now - (now % 20))) - (now % 20));
    if (now > fromMs + 200) worst = Math.max(worst, error);
  }
  return worst;
}

test("a stamp by the wall clock or the page's has its exact age", () => {
  for (const originMs of [WALL_MS, performance.timeOrigin])
    expect(worstErrorMs(new SourceAge(), 0, (ms) => originMs + ms)).toBeLessThan(0.01);
});

test.each([0, 60_000, -60_000])("an unknown clock is learnt, also after a jump of %i", (jumpMs) => {
  const age = new SourceAge();
  expect(worstErrorMs(age, 0, (ms) => 5e8 + ms)).toBeLessThan(5);
  expect(worstErrorMs(age, 2000, (ms) => 5e8 + jumpMs + ms)).toBeLessThan(5);
});
