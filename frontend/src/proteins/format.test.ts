import { expect, test } from "vitest";

import { spotName, withoutId } from "./format";

test("a residue or a pair is named by letter and position, with the author's number if there is one", () => {
  expect(spotName("MCK", [0, 2])).toBe("M1 – K3");
  const numbering = [{ position: 1, chain: "A", number: 128, insertion: "B", observed: false }];
  expect(spotName("MCK", [0], numbering)).toBe("M1 (author's A 128B, unobserved)");
});

test("a name loses its id only where that is a word of its own", () => {
  expect(["P1 Insulin", "P1", "P12 Insulin"].map((name) => withoutId("P1", name))).toEqual([
    "Insulin",
    "",
    "P12 Insulin",
  ]);
});
