import { memo, useEffect, useRef, type KeyboardEvent, type MouseEvent } from "react";

import { useWidth } from "../browser/screen";
import { useView } from "../browser/view";
import { downloadFigure, sentences, useModelCredit } from "./figures";
import { spotName } from "./format";
import { MARKED, type Legend, type Span } from "./painting";
import { rulersOf, type Numbering, type Ruler } from "./rulers";
import { useSharedSelection } from "./selection";
import { bondPath, rowTitle, type Block, type Row } from "./tracks";
import { tracksFigure } from "./tracksFigure";
import "./proteins.css";

interface Props {
  sequence: string;
  rows: Row[];
  lit?: Span[];
  /** Residues to point out whatever is painted, such as a variant's; from 0. */
  marked?: number[];
  numbering?: Numbering;
  /** The protein's id, for its figure. */
  name?: string;
  /** For its figure: that of the rows which have none of their own. */
  legend?: Legend & { title?: string };
}

const LETTER = 7.5;
const WIDEST = 24;
const PIXELS_A_TICK = 80;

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

function Ticks({ ruler, cell }: { ruler: Ruler; cell: number }) {
  return (
    <div className="ticks" aria-hidden>
      {ruler.ticks.map(({ position, label }) => (
        <span key={position} style={{ left: cell * (position - 0.5) }}>
          {label}
        </span>
      ))}
    </div>
  );
}

const Letters = memo(function Letters({ sequence }: { sequence: string }) {
  return (
    <div className="residues" aria-hidden>
      {[...sequence].map((letter, at) => (
        <span key={at}>{letter}</span>
      ))}
    </div>
  );
});

/** Rows of colour along the sequence. The arrow keys move along it, and Enter chooses a residue. */
export function SequenceTracks({ sequence, rows, lit, marked = [], numbering, name, legend }: Props) {
  const credit = useModelCredit();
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
  const rulers = rulersOf(sequence.length, (cell * sequence.length) / PIXELS_A_TICK, numbering);
  function choose(event: MouseEvent, { onChoose }: Block) {
    if (!onChoose) return;
    event.stopPropagation();
    onChoose();
  }
  function save() {
    const caption = sentences(name, rows.every((row) => row.legend) ? undefined : legend?.title, credit);
    const figure = tracksFigure({ sequence, rows, numbering, marked, legend }, caption);
    downloadFigure(name ? `${name}-tracks` : "tracks", figure);
  }
  return (
    <div className="tracks">
      <div className="names">
        <div className="zoom">
          <button className="tool" aria-label="Zoom out" disabled={zoom === 1} onClick={() => setZoom(zoom / 2)}>
            −
          </button>
          <button className="tool" aria-label="Zoom in" disabled={cell >= WIDEST} onClick={() => setZoom(zoom * 2)}>
            +
          </button>
          <button className="tool" aria-label="Download SVG of the tracks" onClick={save}>
            <span className="minor">Download </span>SVG
          </button>
        </div>
        {rulers.slice(1).map(({ title }) => (
          <div key={title} title={title}>
            {title}
          </div>
        ))}
        {rows.map((row) => (
          <div key={row.key} title={rowTitle(row)}>
            {row.name}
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
          aria-valuetext={spotName(sequence, [cursor], numbering)}
          onMouseMove={(event) => hover(under(event))}
          onMouseLeave={() => hover([])}
          onBlur={() => hover([])}
          onClick={(event) => select(under(event))}
          onKeyDown={press}
        >
          <div className="positions">
            <Ticks ruler={rulers[0]} cell={cell} />
            {cell >= LETTER && <Letters sequence={sequence} />}
          </div>
          {rulers.slice(1).map((ruler) => (
            <Ticks key={ruler.title} ruler={ruler} cell={cell} />
          ))}
          {rows.map(({ key, colours, labels, bonds, striped }) => (
            <div key={key} className={striped ? "strip striped" : "strip"}>
              <Strip colours={colours} />
              {bonds && (
                <svg className="bonds">
                  {bonds.map((bond, at) => (
                    <path key={at} d={bondPath(bond, cell, sequence.length)} stroke={bond.colour} />
                  ))}
                </svg>
              )}
              {labels?.map((label, at) => (
                <span
                  key={at}
                  title={label.title ?? label.name}
                  className={label.onChoose && "choosable"}
                  style={{ ...over(label), background: label.colour }}
                  onClick={(event) => choose(event, label)}
                >
                  {label.name}
                </span>
              ))}
            </div>
          ))}
          {lit?.map((span) => (
            <span key={span.start} className="cursor lit" style={over(span)} />
          ))}
          {Object.entries({ marked, selected, hovered }).flatMap(([kind, spot]) =>
            spot.map((at, end) => (
              <span
                key={kind + end}
                className={`cursor ${kind}`}
                style={{ left: cell * at, width: cell, outlineColor: kind === "hovered" ? undefined : MARKED }}
              />
            )),
          )}
        </div>
      </div>
    </div>
  );
}
