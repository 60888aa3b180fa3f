import type { Schemas } from "../api/client";
import { percent } from "../format";

export function describeRemainder({ unexplained, excess }: Pick<Schemas["Explanation"], "unexplained" | "excess">) {
  if (excess > 0) return `the earlier features add up to ${percent(excess)} more than its activation`;
  return `${percent(unexplained)} is left unexplained`;
}
