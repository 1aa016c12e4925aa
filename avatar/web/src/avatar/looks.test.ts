import { expect, test } from "vitest";
import arkit from "../../assets/arkit.json";
import { ARKIT_FACES } from "./looks";

test("the engine's ARKit frames make the same faces as the page", () => {
  expect(ARKIT_FACES).toMatchObject(arkit.faces);
});
