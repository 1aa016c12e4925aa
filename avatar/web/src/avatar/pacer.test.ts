import { expect, test } from "vitest";
import { FramePacer } from "./pacer";

function qualityAfter(frameTimesMs: number[]) {
  const pacer = new FramePacer(false);
  let nowMs = 0;
  for (const frameMs of frameTimesMs) {
    pacer.started(nowMs);
    nowMs += frameMs;
    pacer.finished(nowMs);
  }
  return pacer.quality;
}

test("slow frames bring a lighter rendering, and one hitch does not", () => {
  const best = new FramePacer(false).quality;
  expect(qualityAfter([...Array(30).fill(16), 900, ...Array(30).fill(16)])).toEqual(best);
  expect(qualityAfter(Array(60).fill(90))).toEqual({ pixels: 350_000, matte: true });
});
