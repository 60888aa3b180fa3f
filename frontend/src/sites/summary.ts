/** A protein's findings as the phrases of a sentence. */
import { spaced } from "../format";
import { isCalledSite, isRegion, ligandOf, partnerOf, spansOf, type Finding, type Part } from "./findings";
import { describePlace } from "./format";

/** More places than this are left to the list. */
const MOST_PLACES = 4;
/** A group with more ligands than this holds several ions that the fold has not told apart. */
const MOST_LIGANDS = 6;
const NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const COUNTED_NOUN = /(domain|finger|motif|repeat|region|coil)$/;

export interface Phrase {
  what: string;
  /** Empty if there are too many places to name. */
  where: string;
}

const amount = (total: number) => NUMBERS[total] ?? String(total);
const counted = (total: number, noun: string) => `${amount(total)} ${noun}${total === 1 ? "" : "s"}`;
const isRoundAnIon = (part: Part) => isCalledSite(part) && part.group !== null;

/** Residues are counted as sites only where it is known which of them belong together. */
function describeSites(findings: [Finding, ...Finding[]]) {
  const [{ name, parts }] = findings;
  const [first] = parts;
  const spans = findings.flatMap(spansOf);
  const ligand = parts.map(ligandOf).find(Boolean);
  const residues = spans.reduce((sum, { start, end }) => sum + end - start + 1, 0);
  switch (first.type) {
    case "disulfide":
      return counted(findings.length, partnerOf(first) === null ? "bonded cysteine" : "disulfide");
    case "metal_binding":
      return isRoundAnIon(first) && findings.every((finding) => finding.parts.length <= MOST_LIGANDS)
        ? counted(findings.length, `${ligand ? name.toLowerCase() : "metal"} site`)
        : counted(residues, `${ligand ?? "metal"}-binding residue`);
    case "ligand_binding":
      return ligand ? `binding of ${ligand}` : counted(residues, "ligand-binding residue");
    case "active_site":
      return counted(residues, "active-site residue");
    case "glycosylation":
      return counted(spans.length, "glycosylation site");
    case "transmembrane":
      return counted(spans.length, "transmembrane segment");
    case "signal_peptide":
      return "a signal peptide";
    default:
      return counted(spans.length, spaced(first.type));
  }
}

function describeRegions(total: number, name: string) {
  if (total === 1) return `one ${name}`;
  return COUNTED_NOUN.test(name) ? counted(total, name) : `${amount(total)} copies of ${name}`;
}

/** One phrase for all the findings of a name, in their order. */
export function phrasesOf(sequence: string, findings: Finding[]): Phrase[] {
  const kind = ({ name, parts: [first] }: Finding) => `${name} ${partnerOf(first) === null} ${isRoundAnIon(first)}`;
  return [...new Set(findings.map(kind))].map((key) => {
    const alike = findings.filter((finding) => kind(finding) === key) as [Finding, ...Finding[]];
    const [{ name, parts }] = alike;
    const places = alike.flatMap((finding) => (partnerOf(parts[0]) === null ? spansOf(finding) : [finding.parts[0]]));
    return {
      what: isRegion(parts[0]) ? describeRegions(alike.length, name) : describeSites(alike),
      where: places.length > MOST_PLACES ? "" : alike.map((finding) => describePlace(sequence, finding)).join(", "),
    };
  });
}
