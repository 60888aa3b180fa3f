import { scaleBand, scaleLinear } from "d3-scale";

import { percent } from "../format";

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [400, 130, 48, 32];

/** Shares of a feature's activation, by class. */
export function Bars({ shares, axis }: { shares: Record<string, number>; axis: string }) {
  const x = scaleBand(Object.keys(shares), [LEFT, WIDTH]).padding(0.15);
  const y = scaleLinear([0, Math.max(...Object.values(shares))], [HEIGHT - BOTTOM, 8]).nice(3);
  return (
    <svg className="plot" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`Share of activation by ${axis}`}>
      {y.ticks(3).map((tick) => (
        <g key={tick} transform={`translate(0 ${y(tick)})`}>
          <line x1={LEFT} x2={WIDTH} />
          <text x={LEFT - 4} dy="0.3em" textAnchor="end">{percent(tick)}</text>
        </g>
      ))}
      {Object.entries(shares).map(([name, share]) => (
        <g key={name} transform={`translate(${x(name)} 0)`}>
          <rect y={y(share)} width={x.bandwidth()} height={y(0) - y(share)} fill="currentColor">
            <title>{`${name}: ${percent(share)}`}</title>
          </rect>
          <text x={x.bandwidth() / 2} y={y(0) + 13} textAnchor="middle">
            {name.replace(" to ", "–").replace(" or more", "+")}
          </text>
        </g>
      ))}
      <text x={(LEFT + WIDTH) / 2} y={HEIGHT - 3} textAnchor="middle">{axis}</text>
      <text transform={`translate(10 ${y(0) / 2 + 4}) rotate(-90)`} textAnchor="middle">activation</text>
    </svg>
  );
}
