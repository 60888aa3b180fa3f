import { scaleLinear } from "d3-scale";
import { useEffect, useRef, type MouseEvent, type ReactNode } from "react";

import type { Activations } from "../api/client";
import { useDark } from "../browser/screen";
import { count } from "../format";
import type { Pair } from "./painting";
import { useSharedSelection } from "./selection";

const SIZE = 300;
const LEFT = 38;
const TOP = 6;
const RIGHT = 10;
const BOTTOM = 32;
const WIDTH = LEFT + SIZE + RIGHT;
const HEIGHT = TOP + SIZE + BOTTOM;
const PIXELS = 900;
const OVER_THE_PLOT = {
  left: `${(100 * LEFT) / WIDTH}%`,
  top: `${(100 * TOP) / HEIGHT}%`,
  width: `${(100 * SIZE) / WIDTH}%`,
};

interface Props {
  length: number;
  contacts: Activations;
  pairs?: Pair[];
  children?: ReactNode;
}

function draw(canvas: HTMLCanvasElement, { length, contacts, pairs = [] }: Props) {
  const context = canvas.getContext("2d");
  if (!context) return;
  const cell = PIXELS / length;
  const square = (i: number, j: number, side: number) =>
    context.fillRect(cell * (j + 0.5) - side / 2, cell * (i + 0.5) - side / 2, side, side);
  context.clearRect(0, 0, PIXELS, PIXELS);
  context.fillStyle = getComputedStyle(canvas).color;
  contacts.values.forEach((chance, at) => {
    const i = (contacts.i[at] ?? 0) - 1;
    const j = (contacts.j?.[at] ?? 0) - 1;
    context.globalAlpha = 0.6 * chance;
    square(i, j, Math.max(cell, 2));
    square(j, i, Math.max(cell, 2));
  });
  context.globalAlpha = 1;
  // A few pairs are drawn large enough to find on a long protein.
  const side = Math.max(cell, pairs.length > 200 ? 2 : 8);
  for (const { i, j, value, scale } of pairs.toReversed()) {
    context.fillStyle = scale.colour(value);
    square(i, j, side);
  }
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
export function PairMap({ length, contacts, pairs, children }: Props) {
  const { hover, select } = useSharedSelection();
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useDark();
  useEffect(
    () => void (canvas.current && draw(canvas.current, { length, contacts, pairs })),
    [length, contacts, pairs, dark],
  );
  const place = scaleLinear([0.5, length + 0.5], [0, SIZE]);
  function under({ clientX, clientY, currentTarget }: MouseEvent) {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    return [clientY - top, clientX - left].map((offset) =>
      Math.max(0, Math.min(length - 1, Math.floor((length * offset) / width))),
    );
  }
  return (
    <figure className="map">
      <div className="frame">
        <svg className="plot" viewBox={`${-LEFT} ${-TOP} ${WIDTH} ${HEIGHT}`} aria-hidden>
          <rect className="border" width={SIZE} height={SIZE} />
          {place
            .ticks(5)
            .filter(Number.isInteger)
            .map((tick) => (
              <g key={tick}>
                <text x={place(tick)} y={SIZE + 13} textAnchor="middle">
                  {tick}
                </text>
                <text x={-4} y={place(tick)} dy="0.3em" textAnchor="end">
                  {tick}
                </text>
              </g>
            ))}
          <text x={SIZE / 2} y={SIZE + 28} textAnchor="middle">
            position j
          </text>
          <text transform={`translate(${10 - LEFT} ${SIZE / 2}) rotate(-90)`} textAnchor="middle">
            position i
          </text>
        </svg>
        <div
          className="cells"
          style={OVER_THE_PLOT}
          onMouseMove={(event) => hover(under(event))}
          onMouseLeave={() => hover([])}
          onClick={(event) => select(under(event))}
        >
          <canvas ref={canvas} width={PIXELS} height={PIXELS} role="img" aria-label="Pair map" />
          <Crosshairs length={length} />
        </div>
      </div>
      <figcaption className="muted">
        Grey: the chance of contact (Cβ within 8 Å).
        {pairs && ` Colour: the strongest ${count(pairs.length, "pair")}, from i to j.`} {children}
      </figcaption>
    </figure>
  );
}
