import { scaleLinear } from "d3-scale";

import { BOTTOM, HEIGHT, LEFT, Plot, WIDTH, type Plotted } from "./Plot";

const LEGEND = 16;
const GLYPH = { width: 62, height: 73 };
const CLASSES = { hydrophobic: "AVLIMFW", polar: "STNQY", basic: "KRH", acidic: "DE", special: "GPC" };

const classOf = (letter: string) => Object.entries(CLASSES).find(([, letters]) => letters.includes(letter))?.[0];

interface Props {
  feature: Plotted;
  columns: Record<string, number>[];
  site: string;
}

export function SequenceLogo({ feature, columns, site }: Props) {
  const total = (column: Record<string, number>) => Object.values(column).reduce((sum, bits) => sum + bits, 0);
  const y = scaleLinear([0, Math.max(0.5, ...columns.map(total))], [HEIGHT - BOTTOM, 8]).nice(2);
  const cell = (WIDTH - LEFT) / columns.length;
  return (
    <Plot feature={feature} title={`Residue logo around ${site}`} below={LEGEND}>
      {y.ticks(2).map((tick) => (
        <g key={tick} transform={`translate(0 ${y(tick)})`}>
          <line x1={LEFT} x2={WIDTH} />
          <text x={LEFT - 4} dy="0.3em" textAnchor="end">
            {tick}
          </text>
        </g>
      ))}
      {columns.map((column, at) => (
        <g key={at} transform={`translate(${LEFT + cell * (at + 0.5)} 0)`} textAnchor="middle">
          {Object.entries(column).map(([letter, bits], place, stack) => (
            <text
              key={letter}
              className={`glyph ${classOf(letter)}`}
              transform={`translate(0 ${y(total(Object.fromEntries(stack.slice(place + 1))))}) scale(${(0.9 * cell) / GLYPH.width} ${(y(0) - y(bits)) / GLYPH.height})`}
            >
              {letter}
            </text>
          ))}
          <text y={y(0) + 13}>{at - (columns.length - 1) / 2}</text>
        </g>
      ))}
      <text x={(LEFT + WIDTH) / 2} y={HEIGHT - 3} textAnchor="middle">
        residues from {site}
      </text>
      <text transform={`translate(10 ${y(0) / 2 + 4}) rotate(-90)`} textAnchor="middle">
        bits
      </text>
      <g className="key" textAnchor="middle">
        {Object.keys(CLASSES).map((name, at, { length }) => (
          <text key={name} className={name} x={LEFT + ((WIDTH - LEFT) * (at + 0.5)) / length} y={HEIGHT + LEGEND - 4}>
            {name === "special" ? "G, P, C" : name}
          </text>
        ))}
      </g>
    </Plot>
  );
}
