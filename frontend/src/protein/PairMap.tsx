import { scaleLinear } from "d3-scale";
import { useMemo } from "react";

import type { Protein } from "../api/client";
import { count, number } from "../format";
import type { Painting } from "../painting";

const [SIZE, MARGIN] = [300, 38];

/** The predicted contacts in grey, under a pair feature's strongest pairs. */
export function ContactMap({ protein, painting }: { protein: Protein; painting: Painting }) {
  const { sequence, contacts } = protein;
  const place = scaleLinear([0.5, sequence.length + 0.5], [0, SIZE]);
  const ticks = place.ticks(5).filter(Number.isInteger);
  const cell = SIZE / sequence.length;
  const backdrop = useMemo(
    () =>
      contacts.values
        .flatMap((chance, at) => {
          const [i, j] = [contacts.i[at] ?? 0, contacts.j?.[at] ?? 0];
          return chance > 0.5 ? [`M${i - 1} ${j - 1}h1v1h-1z`, `M${j - 1} ${i - 1}h1v1h-1z`] : [];
        })
        .join(""),
    [contacts],
  );
  return (
    <figure className="map">
      <svg
        className="plot"
        viewBox={`${-MARGIN} -6 ${SIZE + MARGIN + 10} ${SIZE + MARGIN + 2}`}
        role="img"
        aria-label="Contact map"
      >
        <rect className="border" width={SIZE} height={SIZE} />
        <path className="contacts" transform={`scale(${cell})`} d={backdrop} />
        {painting.pairs?.toReversed().map(({ i, j, value }) => (
          <circle key={`${i} ${j}`} cx={place(j + 1)} cy={place(i + 1)} r={Math.max(2, cell / 2)} fill={painting.colour(value)}>
            <title>{`${sequence[i]}${i + 1} to ${sequence[j]}${j + 1}: ${number(value)}`}</title>
          </circle>
        ))}
        {ticks.map((tick) => (
          <g key={tick}>
            <text x={place(tick)} y={SIZE + 13} textAnchor="middle">{tick}</text>
            <text x={-4} y={place(tick)} dy="0.3em" textAnchor="end">{tick}</text>
          </g>
        ))}
        <text x={SIZE / 2} y={SIZE + 28} textAnchor="middle">position j</text>
        <text transform={`translate(${10 - MARGIN} ${SIZE / 2}) rotate(-90)`} textAnchor="middle">position i</text>
      </svg>
      <figcaption className="muted">
        Grey: predicted contacts (Cβ within 8 Å).
        {painting.pairs && ` Colour: the strongest ${count(painting.pairs.length, "pair")}, from i to j.`}
      </figcaption>
    </figure>
  );
}
