import type { Painting } from "../proteins/painting";

const MOST_SPHERES = 12;
const STRONG_SHARE = 0.25;

/** A ribbon hardly shows one residue, so a feature that marks only a few gets a sphere on each. */
export function withLoneSites(painting: Painting): Painting {
  if (painting.rods) return painting;
  const values = painting.values.map((value) => value ?? 0);
  const least = STRONG_SHARE * Math.max(...values);
  const strong = [...values.keys()].filter((at) => (values[at] ?? 0) > least);
  return strong.length > MOST_SPHERES ? painting : { ...painting, beads: strong };
}
