/** Chooses what the camera sees. Lengths are in the file's own units. */

/** The part of the figure that must be seen, and how far down it may be shown. */
export interface Subject {
  centreX: number;
  top: number;
  bottom: number;
  lowest: number;
  width: number;
  depth: number;
}

/** The head and shoulders, with room for a raised hand, from the height of the shoulders. */
export function bust(
  top: number,
  shoulders: number,
  hips: number,
): Omit<Subject, "centreX" | "depth"> {
  const height = top - shoulders;
  return {
    top: top + 0.06 * height,
    bottom: shoulders - 0.04 * height,
    lowest: hips + 0.12 * height,
    width: 1.32 * height,
  };
}

/** The upright span to show. A narrow canvas shows more of the body, then more space above it. */
export function frame(subject: Subject, aspect: number): { bottom: number; height: number } {
  const height = Math.max(subject.top - subject.bottom, subject.width / aspect);
  const lowest = Math.min(subject.lowest, subject.bottom);
  return { bottom: Math.max(lowest, subject.top - height), height };
}
