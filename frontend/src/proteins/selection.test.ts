import { expect, test } from "vitest";

import { parseSpot } from "./selection";

test("the URL counts positions from 1", () => {
  expect(parseSpot("1", 40)).toEqual([0]);
  expect(parseSpot("12,40", 40)).toEqual([11, 39]);
});

test.each(["", "0", "41", "3,41", "1,2,3", "-1", "x"])("%j selects nothing in 40 residues", (text) => {
  expect(parseSpot(text, 40)).toEqual([]);
});
