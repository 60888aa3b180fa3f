import { scaleLinear } from "d3-scale";

import { number } from "../format";

export const PLOT_WIDTH = 400;
export const PLOT_HEIGHT = 178;
const LEFT = 56;
const RIGHT = PLOT_WIDTH - 14;
const TOP = 24;
const BOTTOM = PLOT_HEIGHT - 44;
const KEY_WIDTH = 110;

export interface Line {
  name: string;
  /** The class that gives it its colour. */
  hue: string;
  dashed?: boolean;
  points: [x: number, y: number][];
}

interface Props {
  top?: number;
  xName: string;
  yName: string;
  lines: Line[];
  /** Values that the y axis must reach, whatever the lines do. */
  spans: number[];
  /** Whether each axis counts things. */
  whole?: { x?: boolean; y?: boolean };
  /** A dotted level to read the lines against. */
  baseline?: { name: string; value: number };
}

function axis(values: number[], range: number[], whole?: boolean) {
  const least = Math.min(...values);
  const most = Math.max(...values);
  const scale = scaleLinear(least < most ? [least, most] : [least - 1, most + 1], range).nice(4);
  return { scale, ticks: scale.ticks(4).filter((tick) => !whole || Number.isInteger(tick)) };
}

const tickName = (tick: number) => number(tick).replace("-", "−");

/** One panel of a `Figure`, with its axes and its legend. */
export function LinePlot({ top = 0, xName, yName, lines, spans, whole, baseline }: Props) {
  const points = lines.flatMap((line) => line.points);
  const levels = [...spans, ...points.map(([, level]) => level), ...(baseline ? [baseline.value] : [])];
  const x = axis(
    points.map(([place]) => place),
    [LEFT, RIGHT],
    whole?.x,
  );
  const y = axis(levels, [BOTTOM, TOP], whole?.y);
  const keys = [...lines, ...(baseline ? [{ name: baseline.name, hue: "baseline", dashed: false }] : [])];
  return (
    <g transform={`translate(0 ${top})`}>
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.scale(tick)})`}>
          <line className="grid" x1={LEFT} x2={RIGHT} />
          <text x={LEFT - 7} y={4} textAnchor="end">
            {tickName(tick)}
          </text>
        </g>
      ))}
      {x.ticks.map((tick) => (
        <g key={tick} transform={`translate(${x.scale(tick)} ${BOTTOM})`}>
          <line className="axis" y2={4} />
          <text y={16} textAnchor="middle">
            {tickName(tick)}
          </text>
        </g>
      ))}
      <path className="axis" d={`M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}`} />
      <text className="name" x={(LEFT + RIGHT) / 2} y={BOTTOM + 31} textAnchor="middle">
        {xName}
      </text>
      <text className="name" transform={`translate(14 ${(TOP + BOTTOM) / 2}) rotate(-90)`} textAnchor="middle">
        {yName}
      </text>
      {baseline && <path className="line baseline" d={`M${LEFT} ${y.scale(baseline.value)}H${RIGHT}`} />}
      {lines.map(({ name, hue, dashed, points: own }) => {
        const placed = own.toSorted((a, b) => a[0] - b[0]).map(([place, level]) => [x.scale(place), y.scale(level)]);
        return (
          <g key={name} className={hue}>
            <polyline className={dashed ? "line dashed" : "line"} points={placed.join(" ")} />
            {placed.map(([cx, cy], at) => (
              <circle key={at} className="point" cx={cx} cy={cy} r={3} />
            ))}
          </g>
        );
      })}
      {keys.map(({ name, hue, dashed }, at) => (
        <g key={name} transform={`translate(${LEFT + KEY_WIDTH * at} 11)`}>
          <path className={`line ${hue} ${dashed ? "dashed" : ""}`} d="M0 0h18" />
          <text x={23} y={4}>
            {name}
          </text>
        </g>
      ))}
    </g>
  );
}
