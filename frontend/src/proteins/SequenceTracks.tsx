import { scaleLinear } from "d3-scale";
import { memo, useEffect, useRef, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";

import { useWidth } from "../browser/screen";
import { useView } from "../browser/view";
import type { Span } from "./painting";
import { useSharedSelection } from "./selection";

export interface Row {
  key: string;
  name: ReactNode;
  title?: string;
  colours: (string | undefined)[];
  /** Names to write over stretches of it. */
  labels?: (Span & { name: string; colour: string })[];
  striped?: boolean;
}

interface Props {
  sequence: string;
  rows: Row[];
  lit?: Span[];
  /** Residues to point out whatever is painted, such as a variant's; from 0. */
  marked?: number[];
}

const LETTER = 7.5;
const WIDEST = 24;

const Strip = memo(function Strip({ colours }: { colours: Row["colours"] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    context?.clearRect(0, 0, colours.length, 1);
    colours.forEach((colour, at) => {
      if (!context || !colour) return;
      context.fillStyle = colour;
      context.fillRect(at, 0, 1, 1);
    });
  }, [colours]);
  return <canvas ref={canvas} width={colours.length} height={1} />;
});

const Ruler = memo(function Ruler({ sequence, cell }: { sequence: string; cell: number }) {
  const ticks = scaleLinear([1, sequence.length], [0, 1])
    .ticks((cell * sequence.length) / 90)
    .filter(Number.isInteger);
  return (
    <svg className="ruler" aria-hidden>
      {ticks.map((tick) => (
        <text key={tick} x={cell * tick} y={10} textAnchor="end" className="tick">
          {tick}|
        </text>
      ))}
      {cell >= LETTER &&
        [...sequence].map((letter, at) => (
          <text key={at} x={cell * (at + 0.5)} y={24} textAnchor="middle">
            {letter}
          </text>
        ))}
    </svg>
  );
});

/** Rows of colour along the sequence. The arrow keys move along it, and Enter chooses a residue. */
export function SequenceTracks({ sequence, rows, lit, marked = [] }: Props) {
  const view = useView();
  const { hovered, selected, hover, select } = useSharedSelection();
  const scroller = useRef<HTMLDivElement>(null);
  const fitted = useWidth(scroller) / sequence.length;
  const zoom = Math.max(1, Math.min(64, Number(view.get("zoom")) || 1));
  const cell = fitted * zoom;
  const centre = selected[0];
  const cursor = hovered[0] ?? selected[0] ?? 0;

  function reveal(at: number) {
    const element = scroller.current;
    if (
      element &&
      Math.abs(cell * at - element.scrollLeft - element.clientWidth / 2) > element.clientWidth / 2 - cell
    ) {
      element.scrollLeft = cell * at - element.clientWidth / 2;
    }
  }
  // eslint-disable-next-line react-hooks/exhaustive-deps -- Only a new selection or zoom may move what the reader has scrolled.
  useEffect(() => void (centre !== undefined && reveal(centre)), [centre, cell]);

  const within = (at: number) => Math.max(0, Math.min(sequence.length - 1, at));
  const under = ({ clientX, currentTarget }: MouseEvent) => [
    within(Math.floor((clientX - currentTarget.getBoundingClientRect().left) / cell)),
  ];
  function press(event: KeyboardEvent) {
    const by = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity, Enter: 0 }[
      event.key
    ];
    if (by === undefined) return;
    event.preventDefault();
    (by ? hover : select)([within(cursor + by)]);
    reveal(within(cursor + by));
  }
  const over = ({ start, end }: Span) => ({ left: cell * (start - 1), width: cell * (end - start + 1) });
  const setZoom = (to: number) => view.set({ zoom: to > 1 ? String(to) : undefined }, true);
  return (
    <div className="tracks">
      <div className="names">
        <div className="zoom">
          <button aria-label="Zoom out" disabled={zoom === 1} onClick={() => setZoom(zoom / 2)}>
            −
          </button>
          <button aria-label="Zoom in" disabled={cell >= WIDEST} onClick={() => setZoom(zoom * 2)}>
            +
          </button>
        </div>
        {rows.map(({ key, name, title }) => (
          <div key={key} title={title}>
            {name}
          </div>
        ))}
      </div>
      <div className="scroll" ref={scroller}>
        <div
          className="strips"
          style={{ width: `${100 * zoom}%` }}
          role="slider"
          tabIndex={0}
          aria-label="Position in the sequence"
          aria-valuemin={1}
          aria-valuemax={sequence.length}
          aria-valuenow={cursor + 1}
          aria-valuetext={`${sequence[cursor]}${cursor + 1}`}
          onMouseMove={(event) => hover(under(event))}
          onMouseLeave={() => hover([])}
          onBlur={() => hover([])}
          onClick={(event) => select(under(event))}
          onKeyDown={press}
        >
          <Ruler sequence={sequence} cell={cell} />
          {rows.map(({ key, colours, labels, striped }) => (
            <div key={key} className={striped ? "strip striped" : "strip"}>
              <Strip colours={colours} />
              {labels?.map((label) => (
                <span key={label.start} title={label.name} style={{ ...over(label), background: label.colour }}>
                  {label.name}
                </span>
              ))}
            </div>
          ))}
          {lit?.map((span) => (
            <span key={span.start} className="cursor lit" style={over(span)} />
          ))}
          {Object.entries({ "selected marked": marked, selected, hovered }).flatMap(([kind, spot]) =>
            spot.map((at, end) => (
              <span
                key={kind + end}
                className={`cursor ${kind}`}
                style={{ left: cell * at, width: Math.max(2, cell) }}
              />
            )),
          )}
        </div>
      </div>
    </div>
  );
}
