/** What is drawn in 3D beside the ribbon: rods between residues, and spheres on them. */
import type { Protein } from "../api/client";
import { MARKED, SILENT, type Painting } from "./painting";
import type { Spot } from "./selection";

const TRACE = "rgb(90, 110, 140)";
const BEAD_RADIUS = 1.1;
const MARK_RADIUS = 1.35;
/** A chain this short has no ribbon. */
const FEWEST_FOR_RIBBON = 3;

export interface Scene {
  protein: Protein;
  painting: Painting;
  selected: Spot;
  marked: number[];
}

/** A sphere has one point, and a rod has two. */
export interface Solid {
  points: number[][];
  radius: number;
  colour: string;
  /** What a click on it chooses. */
  spot: Spot;
}

/** Nothing is drawn at a residue that the structure does not have. */
export function solidsOf({ protein: { ca }, painting, selected, marked }: Scene): Solid[] {
  const { rods = [], trace = [], ions = [], colours } = painting;
  const beads = ca.length < FEWEST_FOR_RIBBON ? [...ca.keys()] : (painting.beads ?? []);
  const at = (spot: Spot) => ({ spot, points: spot.map((residue) => ca[residue] ?? []) });
  return [
    ...rods
      .filter(({ i, j }) => i !== j)
      .map(({ i, j, value, scale: { max, colour } }) => ({
        ...at([i, j]),
        radius: 0.08 + 0.2 * Math.min(1, value / max),
        colour: colour(value),
      })),
    ...trace
      .slice(1)
      .map((_, from) => ({ points: trace.slice(from, from + 2), radius: 0.12, colour: TRACE, spot: [] })),
    ...beads.map((residue) => ({ ...at([residue]), radius: BEAD_RADIUS, colour: colours[residue] ?? SILENT })),
    ...ions.flatMap(({ point, ligands, colour }) => [
      { points: [point], radius: BEAD_RADIUS, colour, spot: [] },
      ...ligands.map((residue) => ({ points: [point, ca[residue] ?? []], radius: 0.14, colour, spot: [residue] })),
    ]),
    ...[...selected, ...marked].map((residue) => ({ ...at([residue]), radius: MARK_RADIUS, colour: MARKED })),
    ...(new Set(selected).size === 2 ? [{ ...at(selected), radius: 0.32, colour: MARKED }] : []),
  ].filter(({ points }) => points.every((point) => point.length > 0));
}
