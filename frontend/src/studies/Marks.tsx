/** What a figure draws, on the page and in its file alike. */
import type { Schemas } from "../api/client";
import { asGiven, type Axis, type Span } from "./axis";

type Kind = "ours" | "paper";

function Mark({ span: { value, low, high }, x, y, kind }: { span: Span; x: Axis["x"]; y: string; kind: Kind }) {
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

export function Key({ kind }: { kind: Kind }) {
  return (
    <svg className="key" width={12} height={12} aria-hidden>
      <Mark span={{ value: 0, low: null, high: null }} x={() => "6"} y="6" kind={kind} />
    </svg>
  );
}

/** These fill the `svg` that they are put in. */
export function RowMarks({ row, axis: { x, ticks, chance } }: { row: Schemas["Row"]; axis: Axis }) {
  return (
    <>
      {ticks.map((tick) => (
        <line key={tick} x1={x(tick)} x2={x(tick)} y2="100%" />
      ))}
      {chance !== null && <line className="chance" x1={x(chance)} x2={x(chance)} y2="100%" />}
      {row.paper && <Mark span={row.paper} x={x} y="66%" kind="paper" />}
      <Mark span={row} x={x} y={row.paper ? "38%" : "50%"} kind="ours" />
    </>
  );
}

export function Ticks({ axis: { x, ticks } }: { axis: Axis }) {
  return ticks.map((tick) => (
    <text key={tick} x={x(tick)} y={14} textAnchor="middle">
      {asGiven(tick)}
    </text>
  ));
}
