import type { ReactNode } from "react";

import type { Protein } from "../api/client";
import { Swatch } from "../components/Swatch";
import { number } from "../format";
import { ColourRamp } from "./ColourRamp";
import { spotName } from "./format";
import { keyName, type Painting } from "./painting";
import type { Numbering } from "./rulers";
import { useSharedSelection } from "./selection";
import { SequenceTracks } from "./SequenceTracks";
import { StructureView } from "./StructureView";
import type { Row } from "./tracks";

interface Props {
  protein: Protein;
  painting: Painting;
  numbering?: Numbering;
  /** By default, one that repeats the painting. */
  rows?: Row[];
  /** Residues to point out whatever is painted, such as a variant's; from 0. */
  marked?: number[];
  /** For its picture: what the structure is, if it is not simply the model's fold of the protein. */
  caption?: string;
  /** A narrow column beside the structure. */
  beside?: ReactNode;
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
  const { protein, painting, numbering, rows, marked, caption, beside } = props;
  return (
    <div className={beside ? "painted with-side" : "painted"}>
      <StructureView protein={protein} painting={painting} marked={marked} caption={caption} />
      <div className="legend">
        {painting.scales.map((scale) => (
          <ColourRamp key={scale.title} scale={scale} />
        ))}
        {painting.keys?.map((key) => (
          <span key={keyName(key)}>
            <Swatch colour={key.colour} /> {keyName(key)}
          </span>
        ))}
        <Readout {...props} />
      </div>
      <SequenceTracks
        name={protein.id}
        sequence={protein.sequence}
        numbering={numbering}
        lit={painting.lit}
        marked={marked}
        legend={painting}
        rows={rows ?? [{ key: "painting", name: painting.scales[0]?.title, colours: painting.colours }]}
      />
      {beside && <div className="side">{beside}</div>}
    </div>
  );
}
