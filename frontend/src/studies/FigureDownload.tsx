import { useRef, useState, type Ref } from "react";
import { flushSync } from "react-dom";

import { downloadSvg } from "../browser/downloads";
import { figureAxis } from "./axis";
import { paperBlock } from "./blocks";
import type { FigureProps } from "./FigurePlot";
import { Key, RowMarks, Ticks } from "./Marks";
import { PAPER } from "./paper";

const MARGIN = 14;
const TOP = 36;
const ROW = 24;
const LINE = 17;
const PLOT = 400;
/** Generous, since the program that opens the file chooses the font. */
const LETTER = 6.4;

function wrapped(text: string, width: number) {
  return text.match(new RegExp(String.raw`\S.{0,${Math.floor(width / LETTER)}}(?=\s|$)|\S+`, "g")) ?? [];
}

/** The figure as one drawing, with its legend and its note. On the page it is a table, which a file cannot hold. */
function Standalone({ figure, rows, model, blocks, ref }: FigureProps & { ref: Ref<SVGSVGElement> }) {
  const axis = figureAxis(figure, rows);
  const names = rows.map((row) => {
    const block = paperBlock(row, blocks);
    const name = [row.item, row.series].filter(Boolean).join(": ");
    return block === undefined ? name : `${name} (the paper's block ${block})`;
  });
  const left = 2 * MARGIN + Math.max(200, ...names.map((name) => LETTER * name.length));
  const width = left + PLOT + MARGIN;
  const bottom = TOP + ROW * rows.length;
  const legend = [
    {
      kind: "ours" as const,
      words: `${model}, measured by foldlens, with a 95% interval unless the note says otherwise`,
    },
    ...(rows.some(({ paper }) => paper)
      ? [{ kind: "paper" as const, words: `ESMFold, as reported in “${PAPER}”` }]
      : []),
  ];
  const sentences = [
    axis.chance !== null && "The dashed line marks no effect.",
    figure.note,
    figure.data && `On ${figure.data}.`,
  ];
  const note = wrapped(sentences.filter(Boolean).join(" "), width - 2 * MARGIN);
  const legendTop = bottom + 48;
  const noteTop = legendTop + LINE * legend.length + 14;
  const height = noteTop + LINE * note.length;
  return (
    <svg ref={ref} className="forest standalone" width={width} height={height} viewBox={`0 0 ${width} ${height}`}>
      <text className="heading" x={MARGIN} y={22}>
        {figure.title}
      </text>
      {rows.map((row, at) => (
        <g key={at} transform={`translate(0 ${TOP + ROW * at})`}>
          <text x={left - MARGIN} y={16} textAnchor="end">
            {names[at]}
          </text>
          <svg x={left} width={PLOT} height={ROW}>
            <RowMarks row={row} axis={axis} />
          </svg>
        </g>
      ))}
      <svg x={left} y={bottom} width={PLOT} height={40} overflow="visible">
        <Ticks axis={axis} />
        <text x="50%" y={32} textAnchor="middle">
          {axis.title}
        </text>
      </svg>
      {legend.map(({ kind, words }, at) => (
        <g key={kind} transform={`translate(${MARGIN} ${legendTop + LINE * at})`}>
          <Key kind={kind} />
          <text x={18} y={10}>
            {words}
          </text>
        </g>
      ))}
      {note.map((line, at) => (
        <text key={at} x={MARGIN} y={noteTop + LINE * at}>
          {line}
        </text>
      ))}
    </svg>
  );
}

export function FigureDownload({ study, ...props }: FigureProps & { study: string }) {
  const svg = useRef<SVGSVGElement>(null);
  const [drawn, setDrawn] = useState(false);
  const { name, title } = props.figure;
  function save() {
    flushSync(() => setDrawn(true));
    downloadSvg(`${study}-${name}.svg`, svg.current, title);
    setDrawn(false);
  }
  return (
    <>
      <button className="small" onClick={save}>
        Download SVG
      </button>
      <div hidden>{drawn && <Standalone ref={svg} {...props} />}</div>
    </>
  );
}
