import { wrapped } from "./format";

export interface Legend {
  /** Each hue's class, with what it stands for. */
  hues: Record<string, string>;
  note: string;
}

const LETTER = 5.7;
const LINE = 15;
const LEFT = 12;
export const LEGEND_WIDTH = 620;

const noteLines = ({ note }: Legend) => wrapped(note, Math.floor((LEGEND_WIDTH - 2 * LEFT) / LETTER), Infinity);

export const legendHeight = (legend: Legend) => LINE * (noteLines(legend).length + 2);

/** It is inside the plot, so that a downloaded file has it too. */
export function SvgLegend({ legend, y }: { legend: Legend; y: number }) {
  const keys = Object.entries(legend.hues);
  const left = (at: number) => keys.slice(0, at).reduce((sum, [, words]) => sum + 34 + LETTER * words.length, 0);
  return (
    <g className="chart-legend" transform={`translate(${LEFT} ${y + LINE})`}>
      {keys.map(([hue, words], at) => (
        <g key={hue} transform={`translate(${left(at)} 0)`}>
          <path className={hue} d="M0 -4h18" strokeWidth={3} />
          <text x={23}>{words}</text>
        </g>
      ))}
      {noteLines(legend).map((line, at) => (
        <text key={line} y={LINE * (at + 1) + 2}>
          {line}
        </text>
      ))}
    </g>
  );
}
