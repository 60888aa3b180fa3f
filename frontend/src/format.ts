import type { Protein, Schemas } from "./api/client";

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const share = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export const number = (value: number) => digits.format(value);
export const signed = (value: number) => `${value < 0 ? "−" : "+"}${number(Math.abs(value))}`;
/** Nothing short of the whole is rounded up to it. */
export const percent = (value: number) => (value >= 0.995 && value < 1 ? ">99%" : share.format(value));
export const probability = (value: number) => (value > 0.99 ? ">0.99" : value.toFixed(2));
export const count = (value: number, noun: string) => `${value.toLocaleString("en")} ${noun}${value === 1 ? "" : "s"}`;
export const spaced = (name: string) => name.replaceAll("_", " ");

/** A residue as the structure's authors number it. */
export const authorId = ({ chain, number, insertion }: Schemas["Numbered"]) => `${chain} ${number ?? "?"}${insertion}`.trim();

/** A residue or a pair, from positions that count from 0. */
export function spotName(sequence: string, spot: number[], numbering?: Schemas["Numbered"][] | null) {
  const author = (row?: Schemas["Numbered"]) => (row ? ` (author's ${authorId(row)}${row.observed ? "" : ", unobserved"})` : "");
  return spot.map((at) => `${sequence[at]}${at + 1}${author(numbering?.[at])}`).join(" – ");
}

/** Of a feature, a tap, or a concept at a tap. */
export const trackOf = (name: string) => name.slice(0, name.indexOf("."));
export const tapOf = (feature: string) => feature.slice(0, feature.lastIndexOf("."));
export const withoutId = (id: string, name: string) => (name === id || name.startsWith(`${id} `) ? name.slice(id.length + 1) : name);

/** With its id, by which a result is known from another protein's. */
export const asFasta = ({ id, sequence }: Protein) => `>${id}\n${sequence}`;

export function describeFold({ sequence, plddt }: Protein, model: Schemas["ModelInfo"]) {
  const confidence = plddt.reduce((sum, value) => sum + value) / plddt.length;
  return `${count(sequence.length, "residue")}, folded by ${(model.folded_by ?? model).name}. Mean confidence ${confidence.toFixed(0)} (${model.confidence})`;
}

export function describePartner({ partner, partner_score: score, partner_source: source }: Pick<Schemas["Site"], "partner" | "partner_score" | "partner_source">) {
  if (partner === null) return "No partner can be told.";
  if (source === "structure") return `Bonded to C${partner} in the given structure.`;
  return `The fold pairs it with C${partner}${score ? `; that pair's probability is ${probability(score)}` : ""}.`;
}

export function describeRemainder({ unexplained, excess }: Pick<Schemas["Explanation"], "unexplained" | "excess">) {
  if (excess > 0) return `the earlier features add up to ${percent(excess)} more than its activation`;
  return `${percent(unexplained)} is left unexplained`;
}
