import { expect, test } from "vitest";

import { describeRemainder } from "./format";

test("an explanation says what is left, or how far it overshoots", () => {
  expect(describeRemainder({ unexplained: 0.12, excess: 0 })).toBe("12% is left unexplained");
  expect(describeRemainder({ unexplained: 0, excess: 0.45 })).toBe(
    "the earlier features add up to 45% more than its activation",
  );
});
