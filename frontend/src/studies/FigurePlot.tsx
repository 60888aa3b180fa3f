import { scaleLinear, scaleLog } from "d3-scale";

import type { Schemas } from "../api/client";
import { count } from "../format";

type Row = Schemas["Row"];
type Span = Pick<Schemas["Reported"], "value" | "low" | "high">;
type Place = (value: number) => string;

const decimals = (value: number) =>
  value.toFixed(Math.abs(value) >= 10 ? 1 : Math.abs(value) > 1 ? 2 : 3).replace("-", "−");
const asGiven = (value: number) => String(+value.toPrecision(6)).replace("-", "−");
const ends = ({ value, low, high }: Span) => [value, low, high].filter((one) => one !== null);

function Numbers({ span: { value, low, high }, format }: { span: Span; format: (value: number) => string }) {
  return (
    <>
      {value !== null && format(value)}
      {low !== null && high !== null && (
        <span className={value === null ? "" : "muted small"}>
          {" "}
          {format(low)} to {format(high)}
        </span>
      )}
    </>
  );
}

function Mark({ span: { value, low, high }, x, y, kind }: { span: Span; x: Place; y: string; kind: "ours" | "paper" }) {
  return (
    <g className={kind}>
      {low !== null && high !== null && <line x1={x(low)} x2={x(high)} y1={y} y2={y} />}
      {value !== null && (
        <svg x={x(value)} y={y} overflow="visible">
          {kind === "ours" ? <circle r={3.5} /> : <path d="M0 -4.5L4.5 0L0 4.5L-4.5 0Z" />}
        </svg>
      )}
    </g>
  );
}

export function Key({ kind }: { kind: "ours" | "paper" }) {
  return (
    <svg className="key" width={12} height={12} aria-hidden>
      <Mark span={{ value: 0, low: null, high: null }} x={() => "6"} y="6" kind={kind} />
    </svg>
  );
}

/** A table that is also a plot: each row's estimate and interval on one axis, with the paper's figure beneath it. */
export function FigurePlot({ figure, rows, model }: { figure: Schemas["Figure"]; rows: Row[]; model: string }) {
  const values = [
    ...rows.flatMap((row) => [...ends(row), ...(row.paper ? ends(row.paper) : [])]),
    ...(figure.chance === null ? [] : [figure.chance]),
  ];
  const least = Math.min(...values);
  const most = Math.max(...values);
  const logarithmic = least > 0 && figure.chance === 1 && most / least > 15;
  const domain = least === most ? [least - 0.1, most + 0.1] : [least, most];
  const scale = logarithmic ? scaleLog(domain, [4, 96]) : scaleLinear(domain, [4, 96]).nice(4);
  const ticks = logarithmic
    ? scale.ticks().filter((tick) => "125".includes(tick.toExponential()[0] ?? ""))
    : scale.ticks(4);
  const x: Place = (value) => `${scale(value)}%`;
  const compared = rows.some((row) => row.paper);
  return (
    <table className="forest">
      <thead>
        <tr>
          <th colSpan={2}>Of</th>
          <th>
            {figure.measure}
            {logarithmic && ", on a log scale"}
          </th>
          <th className="number">
            <Key kind="ours" /> {model}
          </th>
          <th className="number">
            {compared && (
              <>
                <Key kind="paper" /> ESMFold, in the paper
              </>
            )}
          </th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => {
          const first = row.item !== rows[at - 1]?.item;
          return (
            <tr key={at} className={first ? "first" : ""}>
              <th scope="row" colSpan={row.series ? 1 : 2}>
                <span className={first ? "" : "repeated"}>{row.item}</span>
              </th>
              {row.series && <td className="muted">{row.series}</td>}
              <td className="marks">
                <svg aria-hidden>
                  {ticks.map((tick) => (
                    <line key={tick} x1={x(tick)} x2={x(tick)} y2="100%" />
                  ))}
                  {figure.chance !== null && (
                    <line className="chance" x1={x(figure.chance)} x2={x(figure.chance)} y2="100%" />
                  )}
                  {row.paper && <Mark span={row.paper} x={x} y="66%" kind="paper" />}
                  <Mark span={row} x={x} y={row.paper ? "38%" : "50%"} kind="ours" />
                </svg>
              </td>
              <td className="number" title={row.groups ? `${count(row.groups, "group")} resampled` : undefined}>
                <Numbers span={row} format={decimals} />
              </td>
              <td className="number">{row.paper && <Numbers span={row.paper} format={asGiven} />}</td>
            </tr>
          );
        })}
      </tbody>
      <tfoot aria-hidden>
        <tr>
          <td colSpan={2} />
          <td className="marks">
            <svg>
              {ticks.map((tick) => (
                <text key={tick} x={x(tick)} y={14} textAnchor="middle">
                  {asGiven(tick)}
                </text>
              ))}
            </svg>
          </td>
        </tr>
      </tfoot>
    </table>
  );
}
