import { expect, test } from "vitest";

import { byTargetTap, heaviestInTurn, withShares } from "./weights";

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

test("a tap with large units does not crowd out the others", () => {
  expect(heaviestInTurn(EDGES).map(({ weight }) => weight)).toEqual([7, -900, 0.3, 500, 0.1]);
});

test("links are ranked by their share of the weight into their own tap", () => {
  const link = (track: string, weight: number) => ({
    source: { track, block: 0, concept: "from" },
    target: { track, block: 2, concept: "to" },
    weight,
    signed: weight,
    edges: 1,
  });
  const ranked = withShares([link("pair", 600), link("pair", 400), link("single", 9), link("single", 1)]);
  expect(ranked.map(({ link, share }) => [link.weight, share])).toEqual([
    [9, 0.9],
    [600, 0.6],
    [400, 0.4],
    [1, 0.1],
  ]);
});
