import type { Schemas } from "../api/client";
import { percent, probability, spaced } from "../format";
import type { Span } from "../proteins/painting";
import { partnerOf, scoresOf, spansOf, type Finding } from "./findings";

export function describePartner({
  partner,
  partner_score: score,
  partner_source: source,
}: Pick<Schemas["Site"], "partner" | "partner_score" | "partner_source">) {
  if (partner === null) return "No partner can be told.";
  if (source === "structure") return `Bonded to C${partner} in the given structure.`;
  return `The fold pairs it with C${partner}${score ? `; that pair's probability is ${probability(score)}` : ""}.`;
}

export const describeSpan = (sequence: string, { start, end }: Span) =>
  start === end ? `${sequence[start - 1]}${start}` : `${start}–${end}`;

/** As in `C7 C12 H25 H29`, `C5–C55` or `11–17 K117`. */
export function describePlace(sequence: string, finding: Finding) {
  const [first] = finding.parts;
  const spans = spansOf(finding).map((span) => describeSpan(sequence, span));
  if (first.type !== "disulfide") return spans.join(" ");
  return partnerOf(first) === null ? `${spans[0]}, partner unknown` : spans.join("–");
}

/** From the least sure of its parts to the surest. */
export function describeScores(finding: Finding) {
  const scores = scoresOf(finding);
  if (scores.length === 0) return "";
  return [...new Set([Math.min(...scores), Math.max(...scores)].map(probability))].join(" to ");
}

export function describeSearch({ type, ligands, only_in_regions, recall }: Schemas["Coverage"]) {
  const limits = [ligands?.join(", "), only_in_regions && "inside a called region"].filter(Boolean).join(", ");
  return `${spaced(type)} (${limits && `only ${limits}; `}finds ${percent(recall ?? 0)})`;
}
