import { expect, test } from "vitest";

import { regionFindings, siteFindings, type Finding } from "./findings";
import { region, site } from "./samples";
import { phrasesOf } from "./summary";

const said = (findings: Finding[]) => phrasesOf("CCHHCCHHCCKC", findings).map(({ what, where }) => [what, where]);

test("copies of a family are counted, and each has its place", () => {
  const regions = [region("EF-hand domain", 1, 3), region("EF-hand domain", 4, 6), region("SH3 domain", 7, 12)];
  expect(said(regionFindings(regions))).toEqual([
    ["two EF-hand domains", "1–3, 4–6"],
    ["one SH3 domain", "7–12"],
  ]);
});

test("ligands count as sites only where it is known which ion they hold", () => {
  const called = [1, 2, 3, 5, 6, 7].map((at) => site("metal_binding", at, { ligand: "zinc", group: at < 4 ? 1 : 2 }));
  expect(said(siteFindings(called, "predicted"))).toEqual([["two zinc sites", ""]]);
  const cluster = [1, 2, 3, 4, 5, 6, 7].map((at) => site("metal_binding", at, { ligand: "zinc", group: 1 }));
  expect(said(siteFindings(cluster, "predicted"))).toEqual([["seven zinc-binding residues", ""]]);
  const known = called.slice(0, 3).map(({ type, start, end, partner }) => ({ type, start, end, partner }));
  expect(said(siteFindings(known, "known"))).toEqual([["three metal-binding residues", "C1 C2 H3"]]);
});

test("a bond counts once, and a cysteine with no partner is not called a bond", () => {
  const sites = [site("disulfide", 2, { partner: 10 }), site("disulfide", 6), site("disulfide", 10, { partner: 2 })];
  expect(said(siteFindings(sites, "predicted"))).toEqual([
    ["one disulfide", "C2–C10"],
    ["one bonded cysteine", "C6, partner unknown"],
  ]);
});
