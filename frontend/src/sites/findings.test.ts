import { expect, test } from "vitest";

import { chosenFinding, findingKey, overview, regionFindings, siteFindings, type Finding } from "./findings";
import { describePlace, describeScores, describeSearch } from "./format";
import { region, site } from "./samples";

const SEQUENCE = "CCHHCCHHCCKC";

const rows = (findings: Finding[]) =>
  findings.map((finding) => [finding.name, describePlace(SEQUENCE, finding), describeScores(finding)]);

test("the ligands of one ion are one site, named by any of them that names the ion", () => {
  const sites = [
    site("metal_binding", 1, { group: 1, score: 0.83 }),
    site("metal_binding", 2, { group: 2 }),
    site("metal_binding", 3, { group: 1, ligand: "zinc", score: 0.98 }),
    site("metal_binding", 5, { group: 3, ligand: "zinc" }),
  ];
  expect(rows(siteFindings(sites, "predicted"))).toEqual([
    ["Zinc", "C1 H3", "0.83 to 0.98"],
    ["Zinc", "C5", "0.90"],
    ["Metal binding", "C2", "0.90"],
  ]);
});

test("other sites go by what they bind", () => {
  const sites = [
    site("ligand_binding", 1, { end: 4, ligand: "ATP or GTP" }),
    site("ligand_binding", 7, { ligand: "haem" }),
    site("ligand_binding", 11, { ligand: "ATP or GTP" }),
  ];
  expect(rows(siteFindings(sites, "predicted"))).toEqual([
    ["ATP or GTP", "1–4 K11", "0.90"],
    ["Haem", "H7", "0.90"],
  ]);
});

test("a disulfide is one row with the pair's probability, whether one end was called or both", () => {
  const sites = [
    site("disulfide", 2, { partner: 10, partner_score: 0.6 }),
    site("disulfide", 6),
    site("disulfide", 9, { partner: 1, partner_score: 0.5 }),
    site("disulfide", 10, { partner: 2, partner_score: 0.6 }),
    site("disulfide", 12),
  ];
  const findings = siteFindings(sites, "predicted");
  expect(rows(findings)).toEqual([
    ["Disulfide", "C2–C10", "0.60"],
    ["Disulfide", "C6, partner unknown", "0.90"],
    ["Disulfide", "C1–C9", "0.50"],
    ["Disulfide", "C12, partner unknown", "0.90"],
  ]);
  for (const key of ["2-10", "2-2", "10-10"]) expect(chosenFinding(findings, key)).toBe(findings[0]);
  for (const key of ["2-9", "2", "", undefined]) expect(chosenFinding(findings, key)).toBeUndefined();
});

test("one residue's predicted, known and transferred sites differ in colour and in address", () => {
  const recorded = { type: "active_site", start: 3, end: 3, partner: null } as const;
  const findings = [
    ...siteFindings([site("active_site", 3)], "predicted"),
    ...siteFindings([recorded], "known"),
    ...siteFindings([recorded], "transferred", "P00760"),
  ];
  expect(new Set(findings.map(({ colour }) => colour)).size).toBe(3);
  expect(findings.map(describeScores)).toEqual(["0.90", "", ""]);
  const keys = findings.map((finding) => findingKey(findings, finding));
  expect(keys).toEqual(["3-3", "3-3.2", "3-3.3"]);
  expect(keys.map((key) => chosenFinding(findings, key))).toEqual(findings);
});

test("the structure opens with what is predicted, what else is known, and a relative's sites as a last resort", () => {
  const recorded = (type: "active_site" | "glycosylation") => ({ type, start: 3, end: 3, partner: null });
  const predicted = siteFindings([site("active_site", 3)], "predicted");
  const known = siteFindings([recorded("active_site"), recorded("glycosylation")], "known");
  const transferred = siteFindings([recorded("active_site")], "transferred", "P00760");
  expect(overview([...predicted, ...known, ...transferred])).toEqual([...predicted, known[1]]);
  expect(overview(transferred)).toEqual(transferred);
});

test("tandem copies alternate in shade, and another family has another colour", () => {
  const regions = [region("EF-hand", 1, 3), region("EF-hand", 4, 6), region("EF-hand", 7, 9), region("SH3", 10, 12)];
  const colours = regionFindings(regions).map(({ colour }) => colour);
  expect(colours.map((colour) => colours.indexOf(colour))).toEqual([0, 1, 0, 3]);
});

test("a search that was for some ligands only names them", () => {
  const coverage = {
    called: true,
    reason: null,
    precision: 0.82,
    recall: 0.4,
    ligands: ["ATP or GTP"],
    only_in_regions: false,
  };
  expect(describeSearch({ ...coverage, type: "ligand_binding" })).toBe("ligand binding (only ATP or GTP; finds 40%)");
  expect(describeSearch({ ...coverage, type: "disulfide", ligands: null, only_in_regions: true })).toBe(
    "disulfide (only inside a called region; finds 40%)",
  );
});
