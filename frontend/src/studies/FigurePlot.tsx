import type { Schemas } from "../api/client";
import { count } from "../format";
import { asGiven, decimals, figureAxis, type Span } from "./axis";
import { paperBlock, type PaperBlocks } from "./blocks";
import { Key, RowMarks, Ticks } from "./Marks";

export interface FigureProps {
  figure: Schemas["Figure"];
  rows: Schemas["Row"][];
  model: string;
  blocks: PaperBlocks;
}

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

/** A table that is also a plot: each row's estimate and interval on one axis, with the paper's figure beneath it. */
export function FigurePlot({ figure, rows, model, blocks }: FigureProps) {
  const axis = figureAxis(figure, rows);
  const compared = rows.some((row) => row.paper);
  return (
    <table className="forest">
      <thead>
        <tr>
          <th colSpan={2}>Of</th>
          <th>{axis.title}</th>
          <th className="number">
            <Key kind="ours" /> {model}, here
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
          const block = paperBlock(row, blocks);
          const first = row.item !== rows[at - 1]?.item;
          return (
            <tr key={at} className={first ? "first" : ""}>
              <th scope="row" colSpan={row.series ? 1 : 2}>
                <span className={first ? "" : "repeated"}>{row.item}</span>
              </th>
              {row.series && <td className="muted">{row.series}</td>}
              <td className="marks">
                <svg aria-hidden>
                  <RowMarks row={row} axis={axis} />
                </svg>
              </td>
              <td className="number" title={row.groups ? `${count(row.groups, "group")} resampled` : undefined}>
                <Numbers span={row} format={decimals} />
              </td>
              <td className="number">
                {row.paper && <Numbers span={row.paper} format={asGiven} />}
                {block !== undefined && <span className="muted small"> at block {block}</span>}
              </td>
            </tr>
          );
        })}
      </tbody>
      <tfoot aria-hidden>
        <tr>
          <td colSpan={2} />
          <td className="marks">
            <svg>
              <Ticks axis={axis} />
            </svg>
          </td>
        </tr>
      </tfoot>
    </table>
  );
}
