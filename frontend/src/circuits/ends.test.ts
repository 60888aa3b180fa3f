import { expect, test } from "vitest";

import type { Activations, Protein, Schemas } from "../api/client";
import { BOTH, paintEnds } from "./ends";

const PROTEIN = { sequence: "ACDEF" } as Protein;
const feature = (id: string, activations: Activations) =>
  ({ id, atlas_max: 10, activations }) as Schemas["RankedFeature"];

test("a residue where both ends fire shows both, however much stronger one is", () => {
  const source = feature("pair.4.1", { i: [1], j: [2], values: [10] });
  const target = feature("single.6.1", { i: [2, 4], j: null, values: [0.1, 5] });
  const { both, ends } = paintEnds(PROTEIN, source, target);
  expect(both.colours).toEqual([ends[0]?.colours[0], BOTH, undefined, ends[1]?.colours[3], undefined]);
});

test("so does a pair, whichever way round each end has it", () => {
  const source = feature("pair.4.1", { i: [1, 1], j: [3, 5], values: [10, 9] });
  const target = feature("pair.6.1", { i: [3], j: [1], values: [1] });
  const { rods = [] } = paintEnds(PROTEIN, source, target).both;
  expect(rods.map(({ scale, value }) => scale.colour(value) === BOTH)).toEqual([true, false, true]);
});
