import { expect, test } from "vitest";

import type { Protein } from "../api/client";
import { MARKED } from "./painting";
import { solidsOf } from "./solids";

const protein = { ca: [[0, 0, 0], [4, 0, 0], [], [12, 0, 0]] } as Protein;
const painting = { scales: [], values: [], colours: [] };

test("a marked residue is drawn whatever is painted, unless the structure lacks it", () => {
  expect(solidsOf({ protein, painting, selected: [], marked: [1, 2] })).toMatchObject([
    { points: [[4, 0, 0]], colour: MARKED, spot: [1] },
  ]);
});

test("a chosen pair is its two residues and a rod between them", () => {
  const solids = solidsOf({ protein, painting, selected: [0, 3], marked: [] });
  expect(solids.map(({ spot }) => spot)).toEqual([[0], [3], [0, 3]]);
});
