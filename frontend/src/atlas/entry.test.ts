import { expect, test } from "vitest";

import { kindOfEntry } from "./entry";

test.each([
  ["sequence", ["MQIFVKTLTGKTITLEVEPSDTIEN", ">short\nMKV", "P01112\nP69905"]],
  ["identifier", ["P01112", "p01308-2", "A0A024R161", "INS_HUMAN", "1ubq", "1A8O:A", "AF-P01112-F1", "sp|P01112|RASH"]],
  ["words", ["Ras", "TP53", "zinc finger", "pair.7.224", "1433", "β-sheet", "E. coli"]],
])("%s", (kind, texts) => {
  expect(texts.filter((text) => kindOfEntry(text) !== kind)).toEqual([]);
});
