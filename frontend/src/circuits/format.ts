import type { Schemas } from "../api/client";
import { percent } from "../format";

export function describeRemainder({ unexplained, excess }: Pick<Schemas["Explanation"], "unexplained" | "excess">) {
  if (excess > 0) return `the earlier features add up to ${percent(excess)} more than its activation`;
  return `${percent(unexplained)} is left unexplained`;
}

/** Text in at most so many lines of so many letters, since SVG does not wrap it. What does not fit ends in "…". */
export function wrapped(text: string, letters: number, most: number) {
  const lines = text.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S{${letters}}`, "gu")) ?? [];
  if (lines.length <= most) return [...lines];
  const rest = [...lines.slice(most - 1).join(" ")];
  return [
    ...lines.slice(0, most - 1),
    `${rest
      .slice(0, letters - 1)
      .join("")
      .trimEnd()}…`,
  ];
}
