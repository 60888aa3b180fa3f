/** An edge's two ends on one protein. Where both fire there is a third colour, so that neither hides the other. */
import { interpolateBlues } from "d3-scale-chromatic";

import type { Protein, Schemas } from "../api/client";
import { paintFeature, type Painting, type Pair } from "../proteins/painting";

export const BOTH = "rgb(20, 150, 90)";

const place = ({ i, j }: Pair) => `${Math.min(i, j)} ${Math.max(i, j)}`;

function rodsOfBoth(sources: Pair[], targets: Pair[]) {
  const shared = new Set(sources.map(place).filter((one) => targets.some((rod) => place(rod) === one)));
  return [...sources, ...targets].map((rod) =>
    shared.has(place(rod)) ? { ...rod, scale: { ...rod.scale, colour: () => BOTH } } : rod,
  );
}

export function paintEnds(protein: Protein, source: Schemas["RankedFeature"], target: Schemas["RankedFeature"]) {
  const first = paintFeature(protein, source, source.id, interpolateBlues);
  const second = paintFeature(protein, target, target.id);
  const rods = rodsOfBoth(first.rods ?? [], second.rods ?? []);
  const both: Painting = {
    scales: [...first.scales, ...second.scales],
    keys: [{ name: "Both fire", colour: BOTH }],
    values: second.values.map((value, at) => value ?? first.values[at]),
    colours: second.colours.map((colour, at) => (colour && first.colours[at] ? BOTH : (colour ?? first.colours[at]))),
    ...(rods.length > 0 && { rods, pairs: rods }),
  };
  return { both, ends: [first, second] };
}
