import { expect, test } from "vitest";

import { describeRemainder, wrapped } from "./format";

test("an explanation says what is left, or how far it overshoots", () => {
  expect(describeRemainder({ unexplained: 0.12, excess: 0 })).toBe("12% is left unexplained");
  expect(describeRemainder({ unexplained: 0, excess: 0.45 })).toBe(
    "the earlier features add up to 45% more than its activation",
  );
});

test("text wraps between words, and says when it is cut", () => {
  expect(wrapped("Helix ends and turns", 10, 2)).toEqual(["Helix ends", "and turns"]);
  expect(wrapped("Helix ends and tight turns", 10, 2)).toEqual(["Helix ends", "and tight…"]);
  expect(wrapped("x".repeat(25), 10, 2)).toEqual(["x".repeat(10), `${"x".repeat(9)}…`]);
});
