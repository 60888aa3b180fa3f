/** A protein's regions and sites as a reader counts them: a bond, or the ligands of one ion, is one finding. */
import type { Schemas } from "../api/client";
import { capitalised, spaced } from "../format";
import type { Span } from "../proteins/painting";

export type Site = Schemas["Site"];
export type Region = Schemas["Region"];
/** A site is predicted by the atlas, known from the protein's own record, or transferred from a relative's record. */
export type Origin = "predicted" | "known" | "transferred";
/** Only a predicted site or region has a score. */
export type Part = Site | Region | Schemas["Recorded"];

export interface Finding {
  origin: Origin;
  name: string;
  colour: string;
  /** In sequence order. */
  parts: [Part, ...Part[]];
  /** For a transferred site, the protein whose record it is from. */
  relative?: string;
}

const SITE_COLOURS: Record<Site["type"], string> = {
  disulfide: "rgb(204, 163, 0)",
  glycosylation: "rgb(140, 86, 50)",
  active_site: "rgb(200, 20, 60)",
  metal_binding: "rgb(230, 97, 0)",
  ligand_binding: "rgb(214, 80, 170)",
  modified_residue: "rgb(150, 130, 60)",
  transmembrane: "rgb(232, 178, 120)",
  signal_peptide: "rgb(240, 160, 170)",
};
const RECORDED_COLOURS = { known: "rgb(76, 96, 230)", transferred: "rgb(140, 110, 175)" };
/** A family has two shades, so that tandem copies can be told apart. All are light enough to write a name on. */
const REGION_COLOURS = [
  ["rgb(62, 155, 220)", "rgb(132, 198, 236)"],
  ["rgb(60, 185, 150)", "rgb(150, 222, 198)"],
  ["rgb(165, 195, 80)", "rgb(205, 225, 145)"],
  ["rgb(175, 160, 235)", "rgb(208, 198, 245)"],
] as const;

export const isSiteType = (type: string) => type in SITE_COLOURS;
export const isRegion = (part: Part): part is Region => "pfam" in part;
export const isCalledSite = (part: Part): part is Site => "check" in part;
export const partnerOf = (part: Part) => (isRegion(part) ? null : part.partner);
const ligandOf = (part: Part) => (isCalledSite(part) ? part.ligand : null);

/** Sites that give the same text here are one finding. */
function groupOf(site: Part) {
  if (site.type === "disulfide") return `bond ${[site.start, partnerOf(site)].toSorted().join()}`;
  if (isCalledSite(site) && site.group !== null) return `ion ${site.group}`;
  return `${site.type} ${ligandOf(site)}`;
}

function siteName(parts: Finding["parts"]) {
  const ligands = new Set(parts.flatMap((part) => ligandOf(part) ?? []));
  return capitalised([...ligands].join(" or ") || spaced(parts[0].type));
}

/** Findings of one name stay together, in sequence order. */
export function siteFindings(sites: (Site | Schemas["Recorded"])[], origin: Origin, relative?: string): Finding[] {
  const groups = new Map<string, Finding["parts"]>();
  for (const site of sites.toSorted((a, b) => a.start - b.start)) {
    const group = groups.get(groupOf(site));
    if (group) group.push(site);
    else groups.set(groupOf(site), [site]);
  }
  const findings = [...groups.values()].map((parts) => {
    const colour = origin === "predicted" ? SITE_COLOURS[parts[0].type as Site["type"]] : RECORDED_COLOURS[origin];
    return { origin, relative, colour, parts, name: siteName(parts) };
  });
  const names = findings.map(({ name }) => name);
  return findings.toSorted((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
}

export function regionFindings(regions: Region[]): Finding[] {
  const families = [...new Set(regions.map(({ name }) => name))];
  return regions.map((region) => {
    const [first, second] = REGION_COLOURS[families.indexOf(region.name) % REGION_COLOURS.length] ?? REGION_COLOURS[0];
    const copy = regions.filter(({ name }) => name === region.name).indexOf(region);
    return { origin: "predicted", name: region.name, colour: copy % 2 ? second : first, parts: [region] };
  });
}

/** How the URL names a part, as in `disulfide.30` or `known.active_site.57`. Any of its parts chooses a finding. */
export function partKey({ origin, relative }: Finding, { type, start }: Part) {
  return origin === "predicted" ? `${type}.${start}` : `${relative ?? origin}.${type}.${start}`;
}

export const isChosen = (finding: Finding, key?: string) =>
  finding.parts.some((part) => partKey(finding, part) === key);

/** Where it lies. A bond has both its cysteines, even if only one of them was called. */
export function spansOf({ parts }: Finding): Span[] {
  const partner = partnerOf(parts[0]);
  if (partner === null) return parts;
  return [parts[0].start, partner].toSorted((a, b) => a - b).map((start) => ({ start, end: start }));
}

/** The probability of each part; for a bond that was read from the fold, the one probability of the pair. */
export function scoresOf({ parts }: Finding) {
  const [first] = parts;
  if (isCalledSite(first) && first.partner_score !== null) return [first.partner_score];
  return parts.flatMap((part) => ("score" in part ? [part.score] : []));
}
