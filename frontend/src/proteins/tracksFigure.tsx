import { GREY, INK, LETTER_WIDTH, type Figure } from "./figures";
import { spotName } from "./format";
import { MARKED, mergedKeys, type Legend } from "./painting";
import { rulersOf, type Numbering } from "./rulers";
import { bondPath, ROW_HEIGHT, rowTitle, type Block, type Row } from "./tracks";

const NAMES = 260;
const STRIP = 640;
const PITCH = ROW_HEIGHT + 5;
const EMPTY = "#f1f3f6";

interface Tracks {
  sequence: string;
  rows: Row[];
  numbering?: Numbering;
  marked: number[];
  legend?: Legend;
}

function fitted(text: string, width: number) {
  const letters = Math.floor(width / LETTER_WIDTH);
  if (text.length <= letters) return text;
  return letters > 3 ? `${text.slice(0, letters - 1)}…` : "";
}

/** Neighbours of one colour are one block, so that no seam shows between them. */
function runsOf(colours: Row["colours"]) {
  const runs: Block[] = [];
  colours.forEach((colour, at) => {
    const last = runs.at(-1);
    if (last?.end === at && last.colour === colour) last.end += 1;
    else if (colour) runs.push({ start: at + 1, end: at + 1, colour });
  });
  return runs;
}

function Strip({ row, length }: { row: Row; length: number }) {
  const cell = STRIP / length;
  return (
    <>
      <text x={-8} y={11} textAnchor="end">
        {fitted(rowTitle(row), NAMES - 8)}
      </text>
      <rect width={STRIP} height={ROW_HEIGHT} fill={EMPTY} />
      {[...runsOf(row.colours), ...(row.labels ?? [])].map(({ start, end, colour, name }, at) => {
        const width = cell * (end - start + 1);
        return (
          <g key={at} transform={`translate(${cell * (start - 1)})`}>
            <rect width={width} height={ROW_HEIGHT} fill={colour} shapeRendering="crispEdges" />
            {name && (
              <text x={3} y={11} fontSize={11} fill={INK}>
                {fitted(name, width)}
              </text>
            )}
          </g>
        );
      })}
      {row.striped && <path d={`M0,3H${STRIP}M0,7H${STRIP}M0,11H${STRIP}`} stroke={EMPTY} strokeWidth={2} />}
      {row.bonds?.map((bond, at) => (
        <path key={at} d={bondPath(bond, cell, length)} fill="none" stroke={bond.colour} />
      ))}
    </>
  );
}

/** The whole sequence, however far the page is zoomed in. Rows that have no legend of their own use `legend`. */
export function tracksFigure({ sequence, rows, numbering, marked, legend }: Tracks, caption: string): Figure {
  const { length } = sequence;
  const x = (position: number) => (STRIP * (position - 0.5)) / length;
  const rulers = rulersOf(length, 8, numbering);
  const top = PITCH * rulers.length;
  const height = top + PITCH * rows.length;
  const legends = rows.flatMap((row) => row.legend ?? legend ?? []);
  const scales = legends.flatMap((one) => one.scales);
  const drawing = (
    <g transform={`translate(${NAMES})`}>
      {rulers.map(({ title, ticks }, at) => (
        <g key={title} transform={`translate(0 ${PITCH * at})`} fontSize={11} fill={GREY}>
          <text x={-8} y={9} textAnchor="end">
            {title}
          </text>
          {ticks.map(({ position, label }) => (
            <g key={position} transform={`translate(${x(position)})`}>
              <text y={9} textAnchor="middle">
                {label}
              </text>
              <line y1={12} y2={17} stroke={GREY} />
            </g>
          ))}
        </g>
      ))}
      {rows.map((row, at) => (
        <g key={row.key} transform={`translate(0 ${top + PITCH * at})`}>
          <Strip row={row} length={length} />
        </g>
      ))}
      {marked.map((at) => (
        <line key={at} x1={x(at + 1)} x2={x(at + 1)} y1={top - 2} y2={height} stroke={MARKED} strokeWidth={2} />
      ))}
    </g>
  );
  return {
    width: NAMES + STRIP,
    height,
    drawing,
    caption,
    legend: {
      scales: [...new Map(scales.map((scale) => [`${scale.title} ${scale.max}`, scale])).values()],
      keys: [
        ...mergedKeys(legends.flatMap((one) => one.keys ?? [])),
        ...marked.map((at) => ({ name: spotName(sequence, [at], numbering), colour: MARKED })),
      ],
    },
  };
}
