export function duration(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return "under a minute";
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

export function share(part: number, whole: number): string {
  return whole ? `${Math.round((100 * part) / whole)}%` : "–";
}

export const LEVELS: Record<string, string> = {
  intent: "Matched an answer",
  split: "Several answers at once",
  keyword: "By a keyword",
  documents: "From the documents",
  llm: "By the language model",
  handoff: "Not answered: no answer known",
  unclear: "Not answered: asked back, and not told",
  operator: "Not answered: left to staff",
  failed: "Not answered: lost to a fault",
  withdrawn: "Not answered: the visitor went on",
};
