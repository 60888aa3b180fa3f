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
  ["rgb(60, 185, 150)", "rgb(150, 222, 198)"],
  ["rgb(72, 170, 225)", "rgb(145, 205, 238)"],
  ["rgb(165, 195, 80)", "rgb(205, 225, 145)"],
  ["rgb(175, 160, 235)", "rgb(208, 198, 245)"],
] as const;

export const isSiteType = (type: string) => type in SITE_COLOURS;
export const isRegion = (part: Part): part is Region => "pfam" in part;
export const isCalledSite = (part: Part): part is Site => "check" in part;
export const partnerOf = (part: Part) => (isRegion(part) ? null : part.partner);
export const ligandOf = (part: Part) => (isCalledSite(part) ? part.ligand : null);

export const failedACheck = ({ parts }: Finding) =>
  parts.some((part) => isCalledSite(part) && part.check?.passed === false);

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

/** From its first residue to its last. */
export function extentOf(finding: Finding): Span {
  const spans = spansOf(finding);
  return { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) };
}

/** Whether two findings are of one type and share a residue. */
export const overlap = (one: Finding, other: Finding) =>
  one.parts[0].type === other.parts[0].type &&
  spansOf(one).some((a) => spansOf(other).some((b) => a.start <= b.end && b.start <= a.end));

/** `at` counts from 0. */
export const covers = (finding: Finding, at: number) =>
  spansOf(finding).some(({ start, end }) => start <= at + 1 && at < end);

/**
 * What the structure opens with: the predictions, and whatever is on record that they do not repeat.
 * A relative's sites are there only for a protein that has nothing of its own.
 */
export function overview(findings: Finding[]) {
  const predicted = findings.filter(({ origin }) => origin === "predicted");
  const known = findings.filter((one) => one.origin === "known" && !predicted.some((other) => overlap(one, other)));
  return predicted.length + known.length > 0 ? [...predicted, ...known] : findings;
}

const spanKey = ({ start, end }: Span) => `${start}-${end}`;

/** The finding that `?finding=` names, by its extent or by one of its parts. */
export function chosenFinding(findings: Finding[], key = "") {
  const [, span, nth = "1"] = /^(\d+-\d+)(?:\.(\d+))?$/.exec(key) ?? [];
  const whole = findings.filter((finding) => spanKey(extentOf(finding)) === span);
  return whole[Number(nth) - 1] ?? findings.find((finding) => spansOf(finding).some((one) => spanKey(one) === span));
}

/** As in `5-29`. Where findings have one extent, the second is `5-29.2`. */
export function findingKey(findings: Finding[], finding: Finding) {
  const span = spanKey(extentOf(finding));
  const earlier = findings.filter((other) => spanKey(extentOf(other)) === span).indexOf(finding);
  return earlier > 0 ? `${span}.${earlier + 1}` : span;
}
