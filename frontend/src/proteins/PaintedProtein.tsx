import type { Protein, Schemas } from "../api/client";
import { Swatch } from "../components/Swatch";
import { number } from "../format";
import { ColourRamp } from "./ColourRamp";
import { spotName } from "./format";
import type { Painting } from "./painting";
import { useSharedSelection } from "./selection";
import { SequenceTracks, type Row } from "./SequenceTracks";
import { StructureView } from "./StructureView";

interface Props {
  protein: Protein;
  painting: Painting;
  numbering?: Schemas["Numbered"][] | null;
  /** By default, one that repeats the painting. */
  rows?: Row[];
  /** Residues to point out whatever is painted, such as a variant's; from 0. */
  marked?: number[];
}

function Readout({ protein, painting, numbering }: Props) {
  const { hovered } = useSharedSelection();
  const [i, j] = hovered;
  if (i === undefined || i >= protein.sequence.length) return <output />;
  const value =
    j === undefined ? painting.values[i] : painting.pairs?.find((pair) => pair.i === i && pair.j === j)?.value;
  return (
    <output>
      {spotName(protein.sequence, hovered, numbering)}
      {value !== undefined && `: ${number(value)}`}
    </output>
  );
}

/** The structure, its legend and its tracks. */
export function PaintedProtein(props: Props) {
  const { protein, painting, rows, marked } = props;
  return (
    <div className="painted">
      <StructureView protein={protein} painting={painting} marked={marked} />
      <div className="legend">
        {painting.scales.map((scale) => (
          <ColourRamp key={scale.title} scale={scale} />
        ))}
        {painting.keys?.map(({ name, origin, colour }) => (
          <span key={name}>
            <Swatch colour={colour} /> {name} ({origin})
          </span>
        ))}
        <Readout {...props} />
      </div>
      <SequenceTracks
        sequence={protein.sequence}
        lit={painting.lit}
        marked={marked}
        rows={rows ?? [{ key: "painting", name: painting.scales[0]?.title, colours: painting.colours }]}
      />
    </div>
  );
}
