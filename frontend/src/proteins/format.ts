import type { Protein, Schemas } from "../api/client";
import { count } from "../format";

/** A residue as the structure's authors number it. */
export const authorId = ({ chain, number, insertion }: Schemas["Numbered"]) =>
  `${chain} ${number ?? "?"}${insertion}`.trim();

/** A residue or a pair, from positions that count from 0. */
export function spotName(sequence: string, spot: number[], numbering?: Schemas["Numbered"][] | null) {
  const author = (row?: Schemas["Numbered"]) =>
    row ? ` (author's ${authorId(row)}${row.observed ? "" : ", unobserved"})` : "";
  return spot.map((at) => `${sequence[at]}${at + 1}${author(numbering?.[at])}`).join(" – ");
}
export const withoutId = (id: string, name: string) =>
  name === id || name.startsWith(`${id} `) ? name.slice(id.length + 1) : name;

/** With its id, by which a result is known from another protein's. */
export const asFasta = ({ id, sequence }: Protein) => `>${id}\n${sequence}`;

export function describeFold({ sequence, plddt }: Protein, model: Schemas["ModelInfo"]) {
  const confidence = plddt.reduce((sum, value) => sum + value) / plddt.length;
  return `${count(sequence.length, "residue")}, folded by ${(model.folded_by ?? model).name}. Mean confidence ${confidence.toFixed(0)} (${model.confidence})`;
}
