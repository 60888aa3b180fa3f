import { useRef } from "react";

import type { Schemas } from "../api/client";
import { downloadSvg } from "../browser/downloads";
import { useView } from "../browser/view";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection } from "../jobs/queries";
import { describeDepth, LIKELY, probabilityOf } from "./outcomes";

const WIDTH = 380;
const LEFT = 76;
const TOP = 34;
const ROW = 18;

interface GridProps {
  depth: Schemas["BlockContacts"][];
  rungs: Schemas["Mark"]["pairs"];
  subject: string;
}

function Grid({ depth, rungs, subject }: GridProps) {
  const svg = useRef<SVGSVGElement>(null);
  const column = (WIDTH - LEFT) / depth.length;
  const bottom = TOP + ROW * rungs.length;
  const title = `Contact probability by block: ${subject}`;
  return (
    <>
      <svg ref={svg} className="rungs" viewBox={`0 0 ${WIDTH} ${bottom + 34}`} role="img" aria-label={title}>
        <text x={(LEFT + WIDTH) / 2} y={12} textAnchor="middle">
          Block
        </text>
        <text x={LEFT - 8} y={TOP - 6} textAnchor="end">
          Residues
        </text>
        {rungs.map((rung, row) => (
          <text key={row} x={LEFT - 8} y={TOP + ROW * row + 13} textAnchor="end">
            {rung.join("–")}
          </text>
        ))}
        {depth.map(({ block, contacts }, at) => (
          <g key={block} transform={`translate(${LEFT + column * at} ${TOP})`} textAnchor="middle">
            <text x={column / 2} y={-6}>
              {block}
            </text>
            {rungs.map((rung, row) => {
              const probability = probabilityOf(contacts, rung);
              return (
                <g key={row} transform={`translate(0 ${ROW * row})`}>
                  <rect width={column - 2} height={ROW - 2} fillOpacity={0.04 + 0.4 * (probability ?? 0)} />
                  <text className="value" x={column / 2} y={12} fontWeight={(probability ?? 0) > LIKELY ? 600 : 400}>
                    {probability?.toFixed(2) ?? "–"}
                  </text>
                </g>
              );
            })}
          </g>
        ))}
        <text y={bottom + 14}>Probability of contact. Bold is over {LIKELY}; a dash is under 0.2.</text>
        <text y={bottom + 29}>{subject}</text>
      </svg>
      <button onClick={() => downloadSvg("contacts-by-block.svg", svg.current, title)}>Download SVG</button>
    </>
  );
}

export function ContactsByBlock({ step: { protein, marks }, model }: { step: Schemas["StoryStep"]; model: string }) {
  const view = useView();
  const asked = view.get("blocks") === "on";
  const { job, result, error } = useInspection({ body: { protein, force_protein: false } }, asked && { depth: true });
  const rungs = marks.flatMap(({ pairs }) => pairs);
  if (!result)
    return (
      <>
        {!job && !error && (
          <button disabled={asked} onClick={() => view.set({ blocks: "on" }, true)}>
            {asked ? "Asking the model…" : "Run the model, and read each block"}
          </button>
        )}
        <JobStatus job={job} error={error} />
      </>
    );
  return (
    <>
      <p className="notice">{describeDepth(result.depth, rungs)}</p>
      <Grid depth={result.depth} rungs={rungs} subject={`${protein}, model ${model}`} />
    </>
  );
}
