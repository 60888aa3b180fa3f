import { expect, test } from "vitest";

import type { Protein } from "../api/client";
import { regionFindings, siteFindings, type Finding, type Site } from "./findings";
import { describePartner } from "./format";
import { paintChosen, paintFindings, whyNoBond } from "./painting";
import { region, site } from "./samples";

const SITE = site("disulfide", 1, { score: 0.87, partner: 3, partner_score: 0.47, partner_source: "fold" });

const findingOf = (called: Site) => siteFindings([called], "predicted")[0] as Finding;
const withPartnerAt = (point: number[]) => ({ sequence: "CAC", ca: [[0, 0, 0], [3.8, 0, 0], point] }) as Protein;

test("a cysteine's probability is its own, and the pair has another", () => {
  const { values, pairs, rods, beads } = paintChosen(withPartnerAt([0, 6, 0]), findingOf(SITE));
  expect(values).toEqual([0.87, undefined, undefined]);
  expect(pairs).toMatchObject([{ i: 0, j: 2, value: 0.47 }]);
  expect(rods).toMatchObject([{ i: 0, j: 2 }]);
  expect(beads).toEqual([0, 2]);
  expect(describePartner(SITE)).toBe("The fold pairs it with C3; that pair's probability is 0.47.");
});

test("a bond that was read from a structure is drawn, and has no probability", () => {
  const bonded = { ...SITE, partner_score: null, partner_source: "structure" as const };
  const painting = paintChosen(withPartnerAt([0, 6, 0]), findingOf(bonded));
  expect(painting).toMatchObject({ pairs: undefined, rods: [{ i: 0, j: 2 }] });
  expect(describePartner(bonded)).toBe("Bonded to C3 in the given structure.");
});

test.each([
  { point: [0, 14, 0], why: "14.0 Å apart" },
  { point: [], why: "not both observed" },
])("no bond is drawn where the two are $why", ({ point, why }) => {
  expect(paintChosen(withPartnerAt(point), findingOf(SITE)).rods).toEqual([]);
  expect(whyNoBond(withPartnerAt(point), findingOf(SITE))).toContain(why);
});

test("a region is painted from its first residue to its last, under the sites in it", () => {
  const zinc = findingOf(site("metal_binding", 3, { ligand: "zinc" }));
  const [domain] = regionFindings([region("SH3", 2, 4)]) as [Finding];
  const { colours, keys } = paintFindings({ sequence: "AACAA" } as Protein, [zinc, domain]);
  expect(colours).toEqual([undefined, domain.colour, zinc.colour, domain.colour, undefined]);
  expect(keys?.map(({ name }) => name)).toEqual(["Zinc", "SH3"]);
});

test("an ion is drawn only among ligands that the structure brings together", () => {
  const zinc = siteFindings(
    [1, 2, 3].map((position) => site("metal_binding", position, { group: 1 })),
    "predicted",
  );
  expect(paintFindings(withPartnerAt([2.2, 6, 0]), zinc).ions).toMatchObject([
    { point: [2, 2, 0], ligands: [0, 1, 2] },
  ]);
  expect(paintFindings(withPartnerAt([0, 30, 0]), zinc).ions).toEqual([]);
  expect(paintFindings(withPartnerAt([]), zinc).ions).toEqual([]);
});
