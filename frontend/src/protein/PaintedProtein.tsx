import { useState } from "react";

import type { Protein, Schemas } from "../api/client";
import { authorId, number } from "../format";
import type { Painting } from "../painting";
import { StructureView } from "../viewer/StructureView";

interface Props {
  protein: Protein;
  painting: Painting;
  numbering?: Schemas["Numbered"][] | null;
}

/** The structure, its legend and its sequence, which share the hovered residue. */
export function PaintedProtein({ protein, painting, numbering }: Props) {
  const [hovered, setHovered] = useState<number>();
  const stops = [0, 0.2, 0.4, 0.6, 0.8, 1].map((share) => painting.colour(share * painting.max));
  const value = hovered === undefined ? undefined : painting.values[hovered];
  const row = hovered === undefined ? undefined : numbering?.[hovered];
  const author = row ? ` (author's ${authorId(row)}${row.observed ? "" : ", unobserved"})` : "";
  return (
    <div className="painted">
      <StructureView protein={protein} painting={painting} onHover={setHovered} />
      <div className="legend">
        <span>{painting.title} 0</span>
        <span className="ramp" style={{ background: `linear-gradient(to right, ${stops.join()})` }} />
        <span>{number(painting.max)}</span>
        <output>
          {hovered !== undefined &&
            `${protein.sequence[hovered]}${hovered + 1}${author}: ${value === undefined ? "not shown firing" : number(value)}`}
        </output>
      </div>
      <p className="sequence" onMouseLeave={() => setHovered(undefined)}>
        {[...protein.sequence].map((letter, at) => {
          const strength = painting.values[at];
          return (
            <span
              key={at}
              className={at === hovered ? "hovered" : undefined}
              data-position={at % 10 === 9 ? at + 1 : undefined}
              style={{ borderColor: strength === undefined ? undefined : painting.colour(strength) }}
              onMouseEnter={() => setHovered(at)}
            >
              {letter}
            </span>
          );
        })}
      </p>
    </div>
  );
}
