import type { Protein, Schemas } from "../api/client";
import { withLoneSites } from "../features/loneSites";
import { featureScale, paintActivations, paintConfidence, type Painting } from "../proteins/painting";

const MARK_COLOURS = ["rgb(230, 97, 0)", "rgb(62, 140, 220)"];
/** A mark of so few residues is drawn as spheres, which a ribbon would hide. */
const FEW = 12;

function paintMarks({ sequence }: Protein, marks: Schemas["Mark"][]): Painting {
  const coloured = marks.map((mark, at) => ({ ...mark, colour: MARK_COLOURS[at % MARK_COLOURS.length] as string }));
  return {
    scales: [],
    keys: coloured.map(({ name, colour }) => ({ name, colour })),
    values: [],
    colours: [...sequence].map((_, at) => coloured.find(({ positions }) => positions.includes(at + 1))?.colour),
    rods: coloured.flatMap(({ name, pairs, colour }) =>
      pairs.map(([i, j]) => ({ i: i - 1, j: j - 1, value: 0.5, scale: { title: name, max: 1, colour: () => colour } })),
    ),
  };
}

export function paintStep(
  protein: Protein,
  { painted, marks }: Schemas["StoryStep"],
  features: Schemas["GalleryReply"]["features"],
): Painting {
  const feature = painted && features[painted.id];
  if (!feature && marks.length === 0) return paintConfidence(protein);
  const painting = feature
    ? withLoneSites(paintActivations(protein, painted.activations, featureScale(feature.max)))
    : paintMarks(protein, marks);
  const beads = marks.flatMap(({ positions }) => (positions.length <= FEW ? positions.map((at) => at - 1) : []));
  return { ...painting, beads: [...(painting.beads ?? []), ...beads], labelled: beads };
}
