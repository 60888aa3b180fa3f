import { expect, test } from "vitest";

import { labelPlaces } from "./labels";

test("the labels of residues that are drawn at one point stand on different sides of it", () => {
  const places = labelPlaces(Array.from({ length: 4 }, () => ({ x: 100, y: 100 })));
  expect(new Set(places.map(({ x, y }) => `${x > 100} ${y > 100}`)).size).toBe(4);
});
