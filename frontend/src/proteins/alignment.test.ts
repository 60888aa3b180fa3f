import { expect, test } from "vitest";

import { alignedResidues, alignmentBlocks } from "./alignment";

test("each block is numbered by its first residue, and a gap takes no number", () => {
  const alignment = { start: 3, relative_start: 10, own: "AC--DEF", relative: "AGKLD-F", identity: 3 / 7 };
  expect(alignmentBlocks(alignment, 4).map((block) => block.split("\n"))).toEqual([
    ["3    AC--", "     |   ", "10   AGKL"],
    ["5    DEF", "     | |", "14   D-F"],
  ]);
});

test("a residue opposite a gap is not aligned, and a gap of its own takes no position", () => {
  expect(
    alignedResidues({ start: 3, relative_start: 10, own: "AC--DEF", relative: "AGKLD-F", identity: 3 / 7 }),
  ).toEqual([
    { position: 3, same: true },
    { position: 4, same: false },
    { position: 5, same: true },
    { position: 7, same: true },
  ]);
});
