import { scaleDiverging } from "d3-scale";
import { interpolatePuOr } from "d3-scale-chromatic";

import type { Schemas } from "../api/client";
import { isRepeatedClick } from "../components/WriteButton";
import { trackOf } from "../features/ids";
import { capitalised } from "../format";
import { DivergingKey, Figure } from "./Figure";
import { LinePlot, PLOT_HEIGHT, PLOT_WIDTH, type Line } from "./LinePlot";
import { blockOf, describeTap, TRACK_WORDS } from "./taps";

type Sweep = Schemas["PatchSweep"];
type Ends = [number, number];

const LEFT = 178;
const TOP = 22;
const ROW = 20;
const COLUMN = 54;
const colour = scaleDiverging([100, 0, -100], interpolatePuOr).clamp(true);
const inPercent = (recovery: number) => Math.round(100 * recovery);

function describeSweep({ rows, segments }: Sweep) {
  const cells = rows.flatMap(({ tap, segments: recoveries }) =>
    recoveries.flatMap((recovery, at) => (recovery === null ? [] : [{ tap, recovery, segment: segments[at] ?? [] }])),
  );
  const [best] = cells.toSorted((a, b) => b.recovery - a.recovery);
  if (!best) return undefined;
  const half = rows.find(({ tap, whole }) => trackOf(tap) === "pair" && whole !== null && whole >= 0.5);
  return {
    finding: `Residues ${best.segment.join("–")} matter most.`,
    detail:
      `Patching them at ${describeTap(best.tap)} recovers ${inPercent(best.recovery)}%.` +
      (half ? ` By block ${blockOf(half.tap)}, the pair states alone recover over half.` : ""),
  };
}

interface Props {
  sweep: Sweep;
  length: number;
  onChoose: (tap: string, segment: Ends) => void;
}

/** The recovery of each patch: whole states by block, and then each segment at each tap. */
export function SweepView({ sweep, length, onChoose }: Props) {
  const { provenance, protein, donor, rows, segments } = sweep;
  const found = describeSweep(sweep);
  if (!found) return <p>{sweep.summary}</p>;
  const about = `${donor.slice(0, 24)} into ${protein.slice(0, 24)}, in ${provenance.model.name}`;
  const lines = Object.entries(TRACK_WORDS).flatMap(([track, words]): Line[] => {
    const own = rows.filter(({ tap }) => trackOf(tap) === track);
    const points = own.map(({ tap, whole }): Ends => [blockOf(tap), 100 * (whole ?? 0)]);
    return own.length ? [{ name: capitalised(words), hue: track, dashed: track === "single", points }] : [];
  });
  const columns: Ends[] = [[1, length], ...segments];
  const bottom = TOP + ROW * rows.length;
  return (
    <>
      <p>
        <b>{found.finding}</b> {found.detail}
      </p>
      <div className="sweep">
        {lines.length > 0 && (
          <Figure
            title={`Recovery by block: ${about}`}
            file={`${protein}-recovery-by-block`}
            className="fitted"
            viewBox={`0 0 ${PLOT_WIDTH} ${TOP + PLOT_HEIGHT}`}
            caption="Every residue is patched."
          >
            <text className="name" x={4} y={12}>
              {about}
            </text>
            <LinePlot top={TOP} xName="Block" yName="Recovery (%)" spans={[0, 100]} whole={{ x: true }} lines={lines} />
          </Figure>
        )}
        <Figure
          title={`Recovery by segment: ${about}`}
          file={`${protein}-recovery-by-segment`}
          width={Math.max(PLOT_WIDTH, LEFT + COLUMN * columns.length + 4)}
          height={bottom + 66}
          tabIndex={0}
          caption="Choose a cell to see the fold that its patch gives."
        >
          <text className="name" x={4} y={12}>
            {about}
          </text>
          <text className="name" transform={`translate(12 ${(TOP + bottom) / 2}) rotate(-90)`} textAnchor="middle">
            Depth
          </text>
          {rows.map(({ tap, whole, segments: recoveries }, row) => (
            <g key={tap} transform={`translate(${LEFT} ${TOP + ROW * row})`}>
              <text x={-8} y={14} textAnchor="end">
                {capitalised(describeTap(tap))}
              </text>
              {columns.map((segment, column) => {
                const recovery = inPercent([whole, ...recoveries][column] ?? 0);
                return (
                  <g
                    key={column}
                    className="cell"
                    transform={`translate(${COLUMN * column} 0)`}
                    onClick={(event) => !isRepeatedClick(event) && onChoose(tap, segment)}
                  >
                    <rect width={COLUMN - (column ? 1 : 6)} height={ROW - 1} fill={colour(recovery)} />
                    <text x={COLUMN / 2} y={14} textAnchor="middle" fill={Math.abs(recovery) > 62 ? "#fff" : "#000"}>
                      {String(recovery).replace("-", "−")}
                    </text>
                  </g>
                );
              })}
            </g>
          ))}
          <g transform={`translate(${LEFT} ${bottom})`} textAnchor="middle">
            {columns.map((segment, column) => (
              <text key={column} x={COLUMN * (column + 0.5)} y={14}>
                {column ? segment.join("–") : "All"}
              </text>
            ))}
            <text className="name" x={(COLUMN * columns.length) / 2} y={32}>
              Residues patched
            </text>
          </g>
          <DivergingKey x={4} y={bottom + 32} name="Recovery (%)" limit={100} colour={colour} ends={["−100", "+100"]} />
        </Figure>
      </div>
    </>
  );
}
