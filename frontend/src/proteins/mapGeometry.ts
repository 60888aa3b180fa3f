/** A pair map's squares, in residues from 0. */
import type { Activations } from "../api/client";
import type { Pair } from "./painting";

export interface MapContents {
  length: number;
  contacts: Activations;
  pairs?: Pair[];
}

export interface Square {
  i: number;
  j: number;
  side: number;
  opacity: number;
  /** A contact has none, and is grey. */
  colour?: string;
}

/** The darkness of a certain contact. */
export const CONTACT_OPACITY = 0.85;

/** In the order of drawing, so that the strongest pair is on top. */
export function squaresOf({ length, contacts, pairs = [] }: MapContents): Square[] {
  // A few pairs are drawn large enough to find on a long protein.
  const pairSide = Math.max(1, pairs.length > 200 ? 0 : length / 100);
  return [
    ...contacts.values.flatMap((chance, at) => {
      const i = (contacts.i[at] ?? 0) - 1;
      const j = (contacts.j?.[at] ?? 0) - 1;
      const look = { side: Math.max(1, length / 300), opacity: CONTACT_OPACITY * chance };
      return [
        { i, j, ...look },
        { i: j, j: i, ...look },
      ];
    }),
    ...pairs.toReversed().map(({ i, j, value, scale }) => ({
      i,
      j,
      side: pairSide,
      opacity: 1,
      colour: scale.colour(value),
    })),
  ];
}

/** The pair that a pointer means. A cell can be smaller than a pixel, so the nearest square within `reach` is taken. */
export function pairNear(squares: Square[], row: number, column: number, reach: number) {
  let nearest = [Math.floor(row), Math.floor(column)];
  let least = reach;
  for (const { i, j } of squares) {
    const distance = Math.hypot(i + 0.5 - row, j + 0.5 - column);
    if (distance < least) {
      nearest = [i, j];
      least = distance;
    }
  }
  return nearest;
}

/** The chance that two residues touch, or undefined if it is too small to have been kept. */
export function contactChance({ i, j, values }: Activations, spot: number[]) {
  const [first, second] = spot.toSorted((a, b) => a - b).map((at) => at + 1);
  return values.find((_, at) => i[at] === first && j?.[at] === second);
}

/** Residues nearer than this in sequence touch in any fold. */
const FEWEST_APART = 6;

/** The residues, far away in sequence, that this one more likely touches than not. */
export function contactsOf({ i, j, values }: Activations, residue: number) {
  return values
    .flatMap((chance, at) => {
      const ends = [i[at] ?? 0, j?.[at] ?? 0].map((position) => position - 1);
      return chance > 0.5 && ends.includes(residue) ? ends : [];
    })
    .filter((other) => Math.abs(other - residue) >= FEWEST_APART)
    .toSorted((a, b) => a - b);
}
