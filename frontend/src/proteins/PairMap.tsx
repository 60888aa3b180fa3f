import { scaleLinear } from "d3-scale";
import { useEffect, useMemo, useRef, type MouseEvent, type ReactNode } from "react";

import { useDark } from "../browser/screen";
import { count } from "../format";
import { downloadFigure, GREY, sentences, useModelCredit, type Figure } from "./figures";
import { CONTACT_OPACITY, pairNear, squaresOf, type MapContents, type Square } from "./mapGeometry";
import { rulersOf, type Numbering, type Ruler } from "./rulers";
import { useSharedSelection } from "./selection";
import "./proteins.css";

const SIZE = 300;
/** The room for an axis, and for a side without one. */
const AXIS = 50;
const EDGE = 10;
const WIDTH = AXIS + SIZE + EDGE;
const PIXELS = 900;
/** How far from a contact, in pixels, the pointer still means it. */
const REACH = 4;
const CONTACT_SCALE = {
  title: "Chance of contact",
  max: 1,
  colour: scaleLinear([0, 1 / CONTACT_OPACITY], ["white", GREY]),
};

interface Props extends MapContents {
  /** The protein's id, for its figure. */
  name?: string;
  numbering?: Numbering;
  /** What the colours show, or what the contacts are, for its figure. */
  caption?: string;
  children?: ReactNode;
}

function draw(canvas: HTMLCanvasElement, length: number, squares: Square[]) {
  const context = canvas.getContext("2d");
  if (!context) return;
  const grey = getComputedStyle(canvas).color;
  context.reset();
  context.scale(PIXELS / length, PIXELS / length);
  for (const { i, j, side, opacity, colour = grey } of squares) {
    context.globalAlpha = opacity;
    context.fillStyle = colour;
    context.fillRect(j + (1 - side) / 2, i + (1 - side) / 2, side, side);
  }
}

/** Positions are below and to the left, and the author's numbers above. */
function Axes({ length, rulers: [positions, authors] }: { length: number; rulers: [Ruler, ...Ruler[]] }) {
  const place = (position: number) => (SIZE * (position - 0.5)) / length;
  const across = (ruler: Ruler, title: string, tickY: number, titleY: number) => (
    <g textAnchor="middle">
      {ruler.ticks.map(({ position, label }) => (
        <text key={position} x={place(position)} y={tickY}>
          {label}
        </text>
      ))}
      <text x={SIZE / 2} y={titleY}>
        {title}
      </text>
    </g>
  );
  return (
    <>
      <rect className="border" width={SIZE} height={SIZE} fill="none" stroke={GREY} />
      {across(positions, "Position j", SIZE + 16, SIZE + 34)}
      {authors && across(authors, authors.title, -6, -24)}
      {positions.ticks.map(({ position, label }) => (
        <text key={position} x={-4} y={place(position)} dy="0.3em" textAnchor="end">
          {label}
        </text>
      ))}
      <text transform={`translate(${13 - AXIS} ${SIZE / 2}) rotate(-90)`} textAnchor="middle">
        Position i
      </text>
    </>
  );
}

function Squares({ length, squares }: { length: number; squares: Square[] }) {
  return (
    <g transform={`scale(${SIZE / length})`} fill={GREY}>
      {squares.map(({ i, j, side, opacity, colour }, at) => (
        <rect
          key={at}
          x={j + (1 - side) / 2}
          y={i + (1 - side) / 2}
          width={side}
          height={side}
          fill={colour}
          opacity={opacity.toFixed(2)}
        />
      ))}
    </g>
  );
}

function Crosshairs({ length }: { length: number }) {
  const { hovered, selected } = useSharedSelection();
  const place = (at: number) => `${(100 * (at + 0.5)) / length}%`;
  return Object.entries({ selected, hovered }).map(
    ([kind, [i, j = i]]) =>
      i !== undefined &&
      j !== undefined && (
        <span key={kind} className={kind}>
          <span className="across" style={{ top: place(i) }} />
          <span className="down" style={{ left: place(j) }} />
        </span>
      ),
  );
}

/** Contacts in grey, under a pair feature's activations. */
export function PairMap({ length, contacts, pairs, name, numbering, caption, children }: Props) {
  const { hover, select } = useSharedSelection();
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useDark();
  const credit = useModelCredit();
  const squares = useMemo(() => squaresOf({ length, contacts, pairs }), [length, contacts, pairs]);
  useEffect(() => void (canvas.current && draw(canvas.current, length, squares)), [length, squares, dark]);

  const rulers = rulersOf(length, 4, numbering);
  const top = rulers.length > 1 ? AXIS : EDGE;
  const height = top + SIZE + AXIS;
  const axes = <Axes length={length} rulers={rulers} />;
  const shown = sentences(
    "Grey: the chance of contact (Cβ within 8\u00a0Å)",
    pairs && `Colour: the strongest ${count(pairs.length, "pair")}, from i to j`,
  );
  const figure = (): Figure => ({
    width: WIDTH,
    height,
    drawing: (
      <g transform={`translate(${AXIS} ${top})`}>
        <Squares length={length} squares={squares} />
        {axes}
      </g>
    ),
    legend: { scales: [CONTACT_SCALE, ...new Set(pairs?.map(({ scale }) => scale))] },
    caption: sentences(name, shown, caption, credit),
  });
  function under({ clientX, clientY, currentTarget }: MouseEvent) {
    const box = currentTarget.getBoundingClientRect();
    const residues = (pixels: number) => Math.max(0, Math.min(length - 0.5, (length * pixels) / box.width));
    return pairNear(squares, residues(clientY - box.top), residues(clientX - box.left), residues(REACH));
  }
  return (
    <figure className="map">
      <div className="frame">
        <svg className="plot" viewBox={`${-AXIS} ${-top} ${WIDTH} ${height}`} aria-hidden>
          {axes}
        </svg>
        <div
          className="cells"
          style={{
            left: `${(100 * AXIS) / WIDTH}%`,
            top: `${(100 * top) / height}%`,
            width: `${(100 * SIZE) / WIDTH}%`,
          }}
          onMouseMove={(event) => hover(under(event))}
          onMouseLeave={() => hover([])}
          onClick={(event) => select(under(event))}
        >
          <canvas ref={canvas} width={PIXELS} height={PIXELS} role="img" aria-label="Pair map" />
          <Crosshairs length={length} />
        </div>
      </div>
      <figcaption className="muted">
        {shown} {children}{" "}
        <button
          className="tool"
          aria-label="Download SVG of the pair map"
          onClick={() => downloadFigure(name ? `${name}-pair-map` : "pair-map", figure())}
        >
          Download SVG
        </button>
      </figcaption>
    </figure>
  );
}
