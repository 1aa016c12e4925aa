/** Rises smoothly from 0 at `start` to 1 at `end`, whichever is the greater. */
export function ramp(start: number, end: number, value: number): number {
  const share = clamp((value - start) / (end - start), 0, 1);
  return share * share * (3 - 2 * share);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** Eases towards a goal at the same pace, whatever the frame rate. */
export function approach(value: number, goal: number, elapsedMs: number, lagMs: number): number {
  return goal + (value - goal) * Math.exp(-elapsedMs / lagMs);
}

export function sine(timeMs: number, periodMs: number): number {
  return Math.sin((2 * Math.PI * timeMs) / periodMs);
}
