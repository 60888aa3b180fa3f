import { expect, test } from "vitest";

import { byTargetTap } from "./weights";

const EDGES = [
  { target: "pair.10.1", weight: 500 },
  { target: "single.2.1", weight: 0.1 },
  { target: "pair.10.2", weight: -900 },
  { target: "single.2.2", weight: 0.3 },
  { target: "pair.2.1", weight: 7 },
];

test("edges are grouped by their target's tap, and ranked by size within it", () => {
  const groups = byTargetTap(EDGES).map(({ tap, edges }) => [tap, edges.map(({ weight }) => weight)]);
  expect(groups).toEqual([
    ["pair.2", [7]],
    ["pair.10", [-900, 500]],
    ["single.2", [0.3, 0.1]],
  ]);
});
