import { expect, test } from "vitest";
import { resolveShapes } from "./shapes";

const drivers = (shape: string, ...given: Parameters<typeof resolveShapes>) =>
  resolveShapes(...given)
    .drives.get(shape)
    ?.map(({ name }) => name);

test("Oculus shapes come before ARKit ones, in any exporter's spelling", () => {
  const morphs = ["blendShape1.JawOpen", "viseme_O"];
  expect(drivers("oh", { morphs, expressions: null })).toEqual(["viseme_O"]);
  expect(drivers("aa", { morphs, expressions: null })).toEqual(["blendShape1.JawOpen"]);
});

test("a VRM speaks through its expressions", () => {
  expect(drivers("E", { morphs: [], expressions: ["aa", "ee"] })).toContain("ee");
});

test("a name map makes lips move that otherwise get a warning", () => {
  const controls = { morphs: ["Open"], expressions: null };
  expect(resolveShapes(controls).warnings).toEqual([expect.stringContaining("cannot move")]);
  expect(resolveShapes(controls, { AA: { open: 1 } }).warnings).toEqual([]);
  expect(drivers("aa", controls, { AA: { open: 1 } })).toEqual(["Open"]);
});
