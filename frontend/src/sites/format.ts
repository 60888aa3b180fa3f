import type { Schemas } from "../api/client";
import { percent, probability, spaced } from "../format";
import type { Span } from "../proteins/painting";
import { authorId } from "../proteins/format";
import { isRenumbered, type Numbering } from "../proteins/rulers";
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

/** As in `author's A 107, A 112` or `author's A 105 to A 129`; nothing where those are the positions. */
export function describeAuthors(numbering: Numbering, finding: Finding) {
  if (!isRenumbered(numbering)) return "";
  const ends = ({ start, end }: Span) =>
    [...new Set([start, end])].flatMap((position) => numbering[position - 1] ?? []);
  return `author's ${spansOf(finding)
    .map((span) => ends(span).map(authorId).join(" to "))
    .join(", ")}`;
}

/** All that a row says, for a tooltip. */
export function describeFinding(sequence: string, finding: Finding) {
  const { name, origin, relative } = finding;
  const scores = describeScores(finding);
  const source = `${origin}${relative ? ` from ${relative}` : ""}${scores && `, probability ${scores}`}`;
  return `${name}: ${describePlace(sequence, finding)} (${source})`;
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
