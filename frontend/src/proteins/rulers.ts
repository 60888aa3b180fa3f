/** The ticks of an axis along a sequence: by position, and by the numbers that a structure's authors gave. */
import { scaleLinear } from "d3-scale";

import type { Schemas } from "../api/client";

export type Numbering = Schemas["Numbered"][] | null | undefined;

export interface Ruler {
  title: string;
  /** Positions count from 1. */
  ticks: { position: number; label: string }[];
}

export const isRenumbered = (numbering: Numbering): numbering is Schemas["Numbered"][] =>
  !!numbering?.some(({ position, number, insertion }) => insertion || (number ?? position) !== position);

/** Ticks fall on round author numbers. A jump in the numbering could crowd two of them, so the second is left out. */
function authorRuler(numbering: Schemas["Numbered"][], step: number): Ruler {
  const plain = numbering.filter(({ number, insertion }) => number !== null && !insertion);
  const round = plain.filter(({ number }) => (number ?? 0) % step === 0);
  const ticks: Ruler["ticks"] = [];
  for (const { position, number } of round.length ? round : plain.slice(0, 1)) {
    if (position - (ticks.at(-1)?.position ?? -Infinity) > step / 2) ticks.push({ position, label: String(number) });
  }
  return { title: `Author's number${numbering[0]?.chain ? `, chain ${numbering[0].chain}` : ""}`, ticks };
}

/** With about `count` ticks. The author's ruler is there only if it differs. */
export function rulersOf(length: number, count: number, numbering?: Numbering): [Ruler, ...Ruler[]] {
  const positions = scaleLinear([1, length], [0, 1]).ticks(count).filter(Number.isInteger);
  const [first = length, second = 2 * first] = positions;
  const byPosition = { title: "Position", ticks: positions.map((position) => ({ position, label: String(position) })) };
  return isRenumbered(numbering) ? [byPosition, authorRuler(numbering, second - first)] : [byPosition];
}

/** The position, from 1, that the reader typed: as a position, or as an author's number such as `128B`. */
export function typedPosition(text: string, length: number, numbering?: Numbering) {
  const typed = text.trim().toUpperCase();
  if (numbering) {
    return numbering.find(({ number, insertion }) => `${number}${insertion.toUpperCase()}` === typed)?.position;
  }
  return /^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= length ? Number(typed) : undefined;
}
