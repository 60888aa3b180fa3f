/** The names of residues on a structure. */
import { spotName } from "./format";
import type { Scene } from "./solids";

const WIDTH = 36;
const HEIGHT = 16;
/** Where a label may stand from its residue, in pixels, in order of preference. */
const OFFSETS = [
  [22, -12],
  [-22, -12],
  [22, 12],
  [-22, 12],
  [0, -22],
  [0, 22],
] as const;

interface Point {
  x: number;
  y: number;
}

export function labelsOf({ protein: { sequence, ca }, painting, selected, marked }: Scene) {
  return [...new Set([...(painting.labelled ?? []), ...selected, ...marked])].flatMap((at) =>
    ca[at]?.length ? [{ text: spotName(sequence, [at]), point: ca[at] }] : [],
  );
}

/** The centre of each residue's label: the first place that covers no residue or earlier label, or else the fewest. */
export function labelPlaces(residues: Point[]) {
  const places: Point[] = [];
  const covered = (place: Point, others: Point[], width: number) =>
    others.filter(({ x, y }) => Math.abs(x - place.x) < width && Math.abs(y - place.y) < HEIGHT).length;
  const crowding = (place: Point) => 2 * covered(place, places, WIDTH) + covered(place, residues, WIDTH / 2);
  for (const { x, y } of residues) {
    const candidates = OFFSETS.map(([right, down]) => ({ x: x + right, y: y + down }));
    places.push(candidates.reduce((best, place) => (crowding(place) < crowding(best) ? place : best)));
  }
  return places;
}
