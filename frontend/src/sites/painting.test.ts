import { expect, test } from "vitest";

import type { Protein, Schemas } from "../api/client";
import { describePartner } from "./format";
import { markSites, paintSite, whyNoBond } from "./painting";

const SITE = {
  start: 1,
  end: 1,
  score: 0.87,
  partner: 3,
  partner_score: 0.47,
  partner_source: "fold",
} as Schemas["Site"];

const withPartnerAt = (point: number[]) => ({ sequence: "CAC", ca: [[0, 0, 0], [3.8, 0, 0], point] }) as Protein;

test("a cysteine's probability is its own, and the pair has another", () => {
  const { values, pairs, rods } = paintSite(withPartnerAt([0, 6, 0]), SITE);
  expect(values).toEqual([0.87, undefined, undefined]);
  expect(pairs).toMatchObject([{ i: 0, j: 2, value: 0.47 }]);
  expect(rods).toMatchObject([{ i: 0, j: 2 }]);
  expect(describePartner(SITE)).toBe("The fold pairs it with C3; that pair's probability is 0.47.");
});

test("a bond that was read from a structure is drawn, and has no probability", () => {
  const site = { ...SITE, partner_score: null, partner_source: "structure" as const };
  expect(paintSite(withPartnerAt([0, 6, 0]), site)).toMatchObject({ pairs: undefined, rods: [{ i: 0, j: 2 }] });
  expect(describePartner(site)).toBe("Bonded to C3 in the given structure.");
});

test.each([
  { point: [0, 14, 0], why: "14.0 Å apart" },
  { point: [], why: "not both observed" },
])("no bond is drawn where the two are $why", ({ point, why }) => {
  expect(paintSite(withPartnerAt(point), SITE).rods).toEqual([]);
  expect(whyNoBond(withPartnerAt(point), SITE)).toContain(why);
});

test("a span is marked from its first residue to its last", () => {
  expect(markSites(withPartnerAt([]), [{ start: 2, end: 3, partner: null }], "red")).toEqual([undefined, "red", "red"]);
});
