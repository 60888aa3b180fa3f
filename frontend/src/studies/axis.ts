import { scaleLinear, scaleLog } from "d3-scale";

import type { Schemas } from "../api/client";

export type Span = Pick<Schemas["Reported"], "value" | "low" | "high">;

export const decimals = (value: number) =>
  value.toFixed(Math.abs(value) >= 10 ? 1 : Math.abs(value) > 1 ? 2 : 3).replace("-", "−");
export const asGiven = (value: number) => String(+value.toPrecision(6)).replace("-", "−");
const ends = ({ value, low, high }: Span) => [value, low, high].filter((one) => one !== null);

/** One axis for all of a figure's rows, ours and the paper's. It gives a place as a share of the plot's width. */
export function figureAxis({ chance, measure }: Schemas["Figure"], rows: Schemas["Row"][]) {
  const values = [
    ...rows.flatMap((row) => [...ends(row), ...(row.paper ? ends(row.paper) : [])]),
    ...(chance === null ? [] : [chance]),
  ];
  const least = Math.min(...values);
  const most = Math.max(...values);
  const logarithmic = least > 0 && chance === 1 && most / least > 15;
  const domain = least === most ? [least - 0.1, most + 0.1] : [least, most];
  const scale = logarithmic ? scaleLog(domain, [4, 96]) : scaleLinear(domain, [4, 96]).nice(4);
  const ticks = logarithmic
    ? scale.ticks().filter((tick) => "125".includes(tick.toExponential()[0] ?? ""))
    : scale.ticks(4);
  return {
    x: (value: number) => `${scale(value)}%`,
    ticks,
    chance,
    title: logarithmic ? `${measure}, on a log scale` : measure,
  };
}

export type Axis = ReturnType<typeof figureAxis>;
