import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Pulse } from "./pulse";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function watch() {
  const seen: (boolean | "dead")[] = [];
  const responsive = (is: boolean) => seen.push(is);
  const pulse = new Pulse({ ping: () => {}, responsive, dead: () => seen.push("dead") });
  return { pulse, seen };
}

test("silence is doubted within 2 s, and given up on only much later", () => {
  const { seen } = watch();
  vi.advanceTimersByTime(1100);
  expect(seen).toEqual([]);
  vi.advanceTimersByTime(600);
  expect(seen).toEqual([false]);
  vi.advanceTimersByTime(6000);
  expect(seen).toEqual([false]);
  vi.advanceTimersByTime(60_000);
  expect(seen).toEqual([false, "dead"]);
});

test("an engine that stalls again and again is never given up on", () => {
  const { pulse, seen } = watch();
  for (let stall = 0; stall < 3; stall++) {
    vi.advanceTimersByTime(6000);
    pulse.hear();
  }
  expect(seen).toEqual([false, true, false, true, false, true]);
});

test("a tab whose timers run once a minute raises no doubt", () => {
  const { pulse, seen } = watch();
  for (let minute = 0; minute < 30; minute++) {
    vi.setSystemTime(Date.now() + 60_000);
    vi.advanceTimersToNextTimer();
    pulse.hear();
  }
  expect(seen).toEqual([]);
});
