import { expect, test } from "vitest";

import { describeDepth, describeVariants } from "./outcomes";

test("a hairpin's rungs are counted at each block, and other contacts are not", () => {
  const rungs: [number, number][] = [
    [3, 6],
    [2, 7],
  ];
  const at = (block: number, values: number[]) => ({ block, contacts: { i: [3, 2, 2], j: [6, 7, 9], values } });
  const depth = [at(0, [0.9, 0.3, 1]), at(2, [0.9, 0.6, 1]), at(4, [1, 1, 1])];
  expect(describeDepth(depth, rungs)).toBe(
    "At block 0, 1 of the 2 rungs can be read as likely contacts. By block 2, 2 can.",
  );
  expect(describeDepth(depth.slice(1), rungs)).toContain("no later block shows more");
  expect(describeDepth([at(0, [0.3, 0.3, 1])], rungs)).toContain("No rung");
});

test("a fold is said to break only if it does, and the control may be the worse", () => {
  const core = { variant: "L5D", llr: -8, tm_score: 0.9 };
  expect(describeVariants(core, { variant: "K9D", llr: -1, tm_score: 0.99 })).toBe(
    "Neither change breaks the predicted fold. L5D moves it more, and the language model finds L5D the less likely.",
  );
  expect(describeVariants(core, { variant: "K9D", llr: -9, tm_score: 0.4 })).toBe(
    "The predicted fold breaks with K9D. K9D moves it more, and the language model finds K9D the less likely.",
  );
});
