import { scaleBand, scaleLinear } from "d3-scale";

import { percent } from "../format";
import { BOTTOM, HEIGHT, LEFT, Plot, WIDTH, type Plotted } from "./Plot";

interface Props {
  feature: Plotted;
  bars: [name: string, share: number][];
  axis: string;
  /** What the shares are of. */
  of: string;
  /** Name one bar in so many. */
  every?: number;
}

export function BarChart({ feature, bars, axis, of, every = 1 }: Props) {
  const x = scaleBand(bars.keys(), [LEFT, WIDTH]).padding(0.15);
  const y = scaleLinear([0, Math.max(...bars.map(([, share]) => share))], [HEIGHT - BOTTOM, 8]).nice(3);
  return (
    <Plot feature={feature} title={`Share of ${of} by ${axis}`}>
      {y.ticks(3).map((tick) => (
        <g key={tick} transform={`translate(0 ${y(tick)})`}>
          <line x1={LEFT} x2={WIDTH} />
          <text x={LEFT - 4} dy="0.3em" textAnchor="end">
            {percent(tick)}
          </text>
        </g>
      ))}
      {bars.map(([name, share], at) => (
        <g key={at} transform={`translate(${x(at)} 0)`}>
          <rect y={y(share)} width={x.bandwidth()} height={y(0) - y(share)} fill="currentColor">
            <title>{`${name}: ${percent(share)}`}</title>
          </rect>
          <text x={x.bandwidth() / 2} y={y(0) + 13} textAnchor="middle">
            {at % every === 0 && name.replace(" to ", "–").replace(" or more", "+")}
          </text>
        </g>
      ))}
      <text x={(LEFT + WIDTH) / 2} y={HEIGHT - 3} textAnchor="middle">
        {axis}
      </text>
      <text transform={`translate(10 ${y(0) / 2 + 4}) rotate(-90)`} textAnchor="middle">
        {of}
      </text>
    </Plot>
  );
}
