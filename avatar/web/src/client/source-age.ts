/** A browser forgets a source after 10 s, so a stamp further off than this is on another clock. */
const SAME_CLOCK_MS = 11_000;

/** Tells how long ago the browser stamped a synchronisation source, on whichever clock it uses. */
export class SourceAge {
  private last?: { stamp: number; askedMs: number; offsetMs: number };

  ageMs(stamp: number): number {
    const nowMs = performance.now();
    // Chromium stamps by the wall clock, which leaves `timeOrigin` behind over the weeks.
    const ages = [Date.now(), performance.timeOrigin + nowMs].map((now) => Math.abs(now - stamp));
    const ageMs = Math.min(...ages);
    return ageMs < SAME_CLOCK_MS ? ageMs : nowMs - stamp - this.offsetMs(stamp, nowMs);
  }

  /**
   * Older Safari stamps by a clock that a page cannot read (WebKit bug 307036). A new stamp was
   * made between the last look and this one, and each such pair of bounds narrows the offset.
   */
  private offsetMs(stamp: number, nowMs: number): number {
    const { last } = this;
    const leastMs = last && last.stamp !== stamp ? last.askedMs - stamp : -Infinity;
    const offsetMs = Math.min(Math.max(last?.offsetMs ?? Infinity, leastMs), nowMs - stamp);
    this.last = { stamp, askedMs: nowMs, offsetMs };
    return offsetMs;
  }
}
