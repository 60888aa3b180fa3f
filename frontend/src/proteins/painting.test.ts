import { expect, test } from "vitest";

import type { Activations, Protein, Schemas } from "../api/client";
import { activationScale, paintActivations, paintFeature } from "./painting";

const PROTEIN = { sequence: "MCKA" } as Protein;

function feature(activations: Activations, overallMax: number | null) {
  return {
    id: "single.0.1",
    activations,
    max: Math.max(...activations.values),
    atlas_max: overallMax,
  } as Schemas["RankedFeature"];
}

test("activations count from 1, and a silent residue has no colour", () => {
  const scale = activationScale(4);
  const { values, colours, rods } = paintActivations(PROTEIN, { i: [4, 1], j: null, values: [3, 1] }, scale);
  expect(values).toEqual([1, undefined, undefined, 3]);
  expect(colours).toEqual([scale.colour(1), undefined, undefined, scale.colour(3)]);
  expect(rods).toBeUndefined();
});

test("a residue takes the strongest of its pairs", () => {
  const { values } = paintActivations(PROTEIN, { i: [1, 2], j: [4, 4], values: [3, 1] }, activationScale(4));
  expect(values).toEqual([3, 1, undefined, 3]);
});

test("every pair is on the map, and only the strongest are rods", () => {
  const values = Array.from({ length: 100 }, (_, at) => 100 - at);
  const sites = { i: values.map(() => 1), j: values.map(() => 2), values };
  const { pairs, rods } = paintActivations(PROTEIN, sites, activationScale(100));
  expect(pairs).toHaveLength(100);
  expect(rods?.map(({ value }) => value)).toEqual(values.slice(0, 64));
});

test("a feature's scale says which maximum it runs to", () => {
  const weak = { i: [1], j: null, values: [0.5] };
  expect(paintFeature(PROTEIN, feature(weak, 4)).scales).toMatchObject([{ max: 4, maxMeans: "Overall max" }]);
  expect(paintFeature(PROTEIN, feature(weak, null)).scales).toMatchObject([{ max: 0.5, maxMeans: "Max" }]);
});
