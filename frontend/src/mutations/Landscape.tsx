import { scaleDiverging } from "d3-scale";
import { interpolateRdBu } from "d3-scale-chromatic";
import { memo, useRef, useState, type KeyboardEvent, type MouseEvent, type SVGProps } from "react";

import type { Schemas } from "../api/client";
import { useWidth } from "../browser/screen";
import { isRepeatedClick } from "../components/WriteButton";
import { signed } from "../format";
import { spotName } from "../proteins/format";
import { DivergingKey, Figure } from "./Figure";

type Scores = Schemas["Landscape"];
interface Cell {
  at: number;
  row: number;
}

const ROW = 13;
const NARROWEST = 12;
const WIDEST = 26;
const LEFT = 44;
const TOP = 50;
const ENTROPY = 36;
const LEAST_WIDTH = 400;
const LIMIT = 12;
const NAMED_POSITIONS = 5;
const STEPS: Record<string, Cell> = {
  ArrowLeft: { at: -1, row: 0 },
  ArrowRight: { at: 1, row: 0 },
  ArrowUp: { at: 0, row: -1 },
  ArrowDown: { at: 0, row: 1 },
  PageUp: { at: -10, row: 0 },
  PageDown: { at: 10, row: 0 },
};
const colour = scaleDiverging([-LIMIT, 0, LIMIT], interpolateRdBu).clamp(true);

/** One path for each colour, since a long protein has 20,000 cells. */
const Cells = memo(function Cells({ scores, cell }: { scores: Scores; cell: number }) {
  const { sequence, alphabet, llr, entropy } = scores;
  const paths = new Map<string, string>();
  llr.forEach((ratios, row) =>
    ratios.forEach((ratio, at) => {
      const fill = ratio === null ? "#888" : colour(Math.round(4 * ratio) / 4);
      paths.set(fill, `${paths.get(fill) ?? ""}M${cell * at} ${ROW * row}h${cell}v${ROW}h${-cell}z`);
    }),
  );
  const wildType = [...sequence].map((letter, at) =>
    alphabet.includes(letter) ? `M${cell * (at + 0.5)} ${ROW * (alphabet.indexOf(letter) + 0.5)}h0` : "",
  );
  const bars = entropy.map(
    (nats, at) => `M${cell * at + 1} -4v${(-ENTROPY * nats) / Math.log(alphabet.length)}h${cell - 2}V-4z`,
  );
  return (
    <>
      <path className="bars" d={bars.join("")} />
      {[...paths].map(([fill, d]) => (
        <path key={fill} fill={fill} d={d} shapeRendering="crispEdges" />
      ))}
      <path className="wild-type" d={wildType.join("")} />
      <g transform={`translate(${cell / 2} ${ROW * alphabet.length})`} textAnchor="middle">
        {[...sequence].map((letter, at) => (
          <text key={at} x={cell * at} y={12} className="letter">
            {letter}
          </text>
        ))}
        {[...sequence].map(
          (_, at) =>
            (at === 0 || at % 5 === 4) && (
              <text key={at} x={cell * at} y={25}>
                {at + 1}
              </text>
            ),
        )}
      </g>
    </>
  );
});

/** Two lines, so that it shows on the palest cell and on the darkest. */
function Outline({ box, ...props }: { box: SVGProps<SVGRectElement> } & SVGProps<SVGGElement>) {
  return (
    <g className="chosen" {...props}>
      <rect {...box} />
      <rect {...box} className="inner" />
    </g>
  );
}

function LeftAxis({ alphabet }: { alphabet: string }) {
  return (
    <g transform={`translate(${LEFT} ${TOP})`} textAnchor="middle">
      <text transform={`translate(-33 ${-4 - ENTROPY / 2}) rotate(-90)`} className="name">
        Entropy
      </text>
      <text transform={`translate(-21 ${-4 - ENTROPY / 2}) rotate(-90)`}>(nats)</text>
      <text x={-8} y={3 - ENTROPY}>
        3
      </text>
      <text x={-8} y={-4}>
        0
      </text>
      <text transform={`translate(-27 ${(ROW * alphabet.length) / 2}) rotate(-90)`} className="name">
        Substitute
      </text>
      {[...alphabet].map((letter, row) => (
        <text key={letter} x={-8} y={ROW * row + 10} className="letter">
          {letter}
        </text>
      ))}
    </g>
  );
}

/** The positions whose substitutions score lowest on average, and those whose score highest. */
function tolerance({ sequence, llr }: Scores) {
  const totals = [...sequence].flatMap((_, at) =>
    llr[0]?.[at] === null ? [] : [{ at, total: llr.reduce((sum, ratios) => sum + (ratios[at] ?? 0), 0) }],
  );
  const names = totals.toSorted((a, b) => a.total - b.total).map(({ at }) => spotName(sequence, [at]));
  const named = Math.min(NAMED_POSITIONS, Math.floor(names.length / 2));
  return { least: names.slice(0, named).join(", "), most: names.toReversed().slice(0, named).join(", ") };
}

interface Props {
  scores: Scores;
  scorer: string;
  /** The variants that are open, newest first. Those that are one substitution are outlined. */
  chosen: string[];
  onChoose: (variant: string) => void;
}

/** Every substitution's score, under each position's entropy. The arrow keys move over it, and Enter chooses. */
export function Landscape({ scores, scorer, chosen, onChoose }: Props) {
  const { id, sequence, alphabet, llr } = scores;
  const frame = useRef<HTMLDivElement>(null);
  // The keyboard keeps a place of its own, since the plot may scroll under a resting pointer.
  const [keyed, setKeyed] = useState<Cell>();
  const [hovered, setHovered] = useState<Cell>();
  const pointed = hovered ?? keyed;
  const fitted = Math.floor((useWidth(frame) - LEFT - 12) / sequence.length);
  const cell = Math.max(NARROWEST, Math.min(WIDEST, fitted));
  const width = cell * sequence.length;
  const height = ROW * alphabet.length;
  const { least, most } = tolerance(scores);

  const within = ({ at, row }: Cell) => ({
    at: Math.max(0, Math.min(sequence.length - 1, at)),
    row: Math.max(0, Math.min(alphabet.length - 1, row)),
  });
  function under({ clientX, clientY, currentTarget }: MouseEvent) {
    const { left, top } = currentTarget.getBoundingClientRect();
    return within({ at: Math.floor((clientX - left) / cell), row: Math.floor((clientY - top) / ROW) });
  }
  function substitution({ at, row }: Cell) {
    const ratio = llr[row]?.[at];
    if (ratio == null || alphabet[row] === sequence[at]) return undefined;
    return { name: `${sequence[at]}${at + 1}${alphabet[row]}`, ratio };
  }
  function choose(target: Cell) {
    const found = substitution(target);
    if (found) onChoose(found.name);
  }
  function press(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (event.key === "Enter" && pointed) choose(pointed);
    if (!step) return;
    event.preventDefault();
    const from = keyed ?? hovered;
    const next = from ? within({ at: from.at + step.at, row: from.row + step.row }) : { at: 0, row: 0 };
    setKeyed(next);
    setHovered(undefined);
    const scroller = event.currentTarget.parentElement;
    scroller?.scrollTo({ left: LEFT + cell * next.at - scroller.clientWidth / 2 });
  }
  function readout(target: Cell) {
    const found = substitution(target);
    return found ? `${found.name}: ${signed(found.ratio)}` : spotName(sequence, [target.at]);
  }
  const box = ({ at, row }: Cell) => ({ x: cell * at, y: ROW * row, width: cell, height: ROW });
  const outlined = [...new Set(chosen)].flatMap((name) => {
    const [, position, letter] = /^[A-Z](\d+)([A-Z])$/.exec(name) ?? [];
    return letter ? [{ name, at: Number(position) - 1, row: alphabet.indexOf(letter) }] : [];
  });

  return (
    <div ref={frame}>
      {least && (
        <p>
          <b>Substitutions are least likely at {least},</b> and most likely at {most}.
        </p>
      )}
      <Figure
        title={`Every substitution of ${id}, scored by ${scorer}`}
        file={`${id}-substitutions`}
        width={Math.max(LEAST_WIDTH, LEFT + width + 10)}
        height={TOP + height + 96}
        role="group"
        tabIndex={0}
        onKeyDown={press}
        onBlur={() => setKeyed(undefined)}
        pinned={
          <svg className="pinned" width={LEFT} height={TOP + height + 28} style={{ marginRight: -LEFT }} aria-hidden>
            <LeftAxis alphabet={alphabet} />
          </svg>
        }
        caption={
          <>
            Choose a cell to fold that variant. Scored by {scorer}. <output>{pointed && readout(pointed)}</output>
          </>
        }
      >
        <LeftAxis alphabet={alphabet} />
        <g transform={`translate(${LEFT} ${TOP})`}>
          <Cells scores={scores} cell={cell} />
          <text y={height + 40} className="name">
            Wild-type residue and position in {id.slice(0, 24)}
          </text>
          <DivergingKey
            x={0}
            y={height + 62}
            name="Log-likelihood ratio"
            limit={LIMIT}
            colour={colour}
            ends={[`−${LIMIT}, less likely`, `+${LIMIT}, more`]}
          />
          <g transform={`translate(176 ${height + 62})`}>
            <rect width={12} height={12} fill={colour(0)} />
            <path className="wild-type" d="M6 6h0" />
            <text x={18} y={10}>
              Wild type
            </text>
            <Outline box={{ x: 84, width: 12, height: 12 }} />
            <text x={102} y={10}>
              Chosen
            </text>
          </g>
          {outlined.map((one) => (
            <Outline key={one.name} box={box(one)} role="img" aria-label={`Chosen: ${one.name}`} />
          ))}
          {pointed && <Outline box={box(pointed)} className="chosen pointed" />}
          <rect
            role="img"
            aria-label="Substitution scores"
            className="target"
            width={width}
            height={height}
            onMouseMove={(event) => setHovered(under(event))}
            onMouseLeave={() => setHovered(undefined)}
            onClick={(event) => !isRepeatedClick(event) && choose(under(event))}
          />
        </g>
      </Figure>
    </div>
  );
}
