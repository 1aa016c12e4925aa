import { expect, test } from "vitest";
import { describe } from "./inspector";

const DECISION = { type: "decision", rule: "r", x: 0, value: "", cards: [], choices: [] };

test("zero, false and empty values are shown", () => {
  const presence = { type: "vision.presence", people: 0, engaged: false };
  expect(describe(presence).detail).toBe("people 0 · engaged ✗");
  expect(describe({ type: "voice.transcript", text: "" }).detail).toBe("text “”");
});

test("choices are shown by their labels, and so is an emptied screen", () => {
  const choices = [{ id: "yes", label: "Yes", reply: { text: "Here it is." } }];
  const show = { ...DECISION, action: "show" };
  expect(describe({ ...show, choices }).detail).toBe("cards none · choices “Yes”");
  expect(describe(show).detail).toBe("cards none · choices none");
});

test("a decision leaves out the empty fields of other actions", () => {
  expect(describe({ ...DECISION, action: "stop", utterance: 2 }).detail).toBe("utterance 2");
});
