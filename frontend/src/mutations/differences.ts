/** Where two aligned sequences differ, and how their folds do, in words. */
import type { Protein, Schemas } from "../api/client";
import { number, signed } from "../format";
import { spotName } from "../proteins/format";

/** For each residue of one protein, the residue of the other that it is aligned to; both from 0. */
export type Partners = (number | undefined)[];

/** `pairs` counts from 1. With none, the two are aligned one to one. */
export function partnersOf(original: string, changed: string, pairs: number[][]): [Partners, Partners] {
  const side = (sequence: string, end: number) => {
    const others = new Map(pairs.map((pair) => [pair[end], (pair[1 - end] ?? 0) - 1]));
    return [...sequence].map((_, at) => (pairs.length ? others.get(at + 1) : at));
  };
  return [side(original, 0), side(changed, 1)];
}

/** The residues that are replaced or that the other lacks, and those that flank a stretch that only the other has. */
export function editedResidues(own: string, other: string, partners: Partners) {
  const partnerOf = (at: number) => (at < 0 ? -1 : at < own.length ? partners[at] : other.length);
  const skips = (from?: number, to?: number) => from !== undefined && to !== undefined && to - from > 1;
  return [...own].flatMap((letter, at) => {
    const partner = partners[at];
    const isReplaced = partner === undefined || other[partner] !== letter;
    return isReplaced || skips(partnerOf(at - 1), partner) || skips(partner, partnerOf(at + 1)) ? [at] : [];
  });
}

const meanConfidence = ({ plddt }: Protein) => (plddt.reduce((sum, value) => sum + value) / plddt.length).toFixed(0);

function verdict(tmScore: number) {
  if (tmScore >= 0.9) return "almost the same fold";
  return tmScore >= 0.5 ? "the same fold overall, with some parts moved" : "a different fold";
}

/** `among` limits the largest shift to some of the changed protein's residues. */
export function describeChange(
  { provenance, original, changed, tm_score, shift }: Schemas["Change"],
  among?: Partners,
) {
  const { name } = provenance.model.folded_by ?? provenance.model;
  const shifts = shift.map((distance, at) => (among && among[at] === undefined ? 0 : distance));
  const most = Math.max(...shifts);
  const moved =
    most < 0.5
      ? "No residue moves by 0.5 Å."
      : `${spotName(changed.sequence, [shifts.indexOf(most)])} moves most, by ${most.toFixed(1)} Å.`;
  const before = meanConfidence(original);
  const after = meanConfidence(changed);
  const confidence = before === after ? `stays at ${after}` : `goes from ${before} to ${after}`;
  return { verdict: `${name} predicts ${verdict(tm_score)}.`, detail: `${moved} Mean confidence ${confidence}.` };
}

export function describeLikelihood({ variant, llr }: Pick<Schemas["Variant"], "variant" | "llr">) {
  const times = Math.exp(Math.abs(llr));
  const amount = times > 1e6 ? "over a million" : number(Number(times.toPrecision(2)));
  const likelihood = times < 1.5 ? "about as likely as" : `${amount} times ${llr < 0 ? "less" : "more"} likely than`;
  return `The language model finds ${variant} ${likelihood} the wild type (log-likelihood ratio ${signed(llr)}).`;
}
