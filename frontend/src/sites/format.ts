import type { Schemas } from "../api/client";
import { probability } from "../format";

export function describePartner({
  partner,
  partner_score: score,
  partner_source: source,
}: Pick<Schemas["Site"], "partner" | "partner_score" | "partner_source">) {
  if (partner === null) return "No partner can be told.";
  if (source === "structure") return `Bonded to C${partner} in the given structure.`;
  return `The fold pairs it with C${partner}${score ? `; that pair's probability is ${probability(score)}` : ""}.`;
}
