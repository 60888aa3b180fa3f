import { memo, useMemo, useState, type KeyboardEvent, type RefObject } from "react";
import { Link } from "react-router";

import { useView } from "../browser/view";
import { count, signed } from "../format";
import type { Arranged } from "./arrangement";
import { wrapped } from "./format";
import { layOut, type Box, type Curve, type Drawing, type Layout } from "./layout";
import { LEGEND_WIDTH, legendHeight, SvgLegend, type Legend } from "./SvgLegend";
import "./circuits.css";

const LETTER = 5.5;
const ID_LETTER = 6.2;
const PADDING = 7;
const LINE = 13;

const hueOf = ({ hue, weight }: Curve) => (weight < 0 ? "negative" : hue);

/** Drawn once. Pointing at a box touches only the layer above. */
const Backdrop = memo(function Backdrop({ curves }: { curves: Curve[] }) {
  const opacity = Math.max(0.15, Math.min(0.55, 4 / Math.sqrt(curves.length)));
  return (
    <g className="curves" strokeOpacity={opacity}>
      {curves.map((curve) => (
        <path key={curve.key} className={hueOf(curve)} d={curve.path} strokeWidth={curve.width} />
      ))}
    </g>
  );
});

function LitCurve({ curve }: { curve: Curve }) {
  const { to } = useView();
  const page = curve.edges[0]?.page;
  const path = (
    <path className={hueOf(curve)} d={curve.path} strokeWidth={curve.width + 0.5}>
      <title>{`${curve.from.id} to ${curve.to.id}: ${signed(curve.weight)} ${curve.unit}, in ${count(curve.edges.length, "edge")}`}</title>
    </path>
  );
  return page ? (
    <Link tabIndex={-1} to={to(page)}>
      {path}
    </Link>
  ) : (
    path
  );
}

function BoxText({ box, shape: { width, height, lines } }: { box: Box; shape: Layout["shape"] }) {
  const room = width - 2 * PADDING;
  const name = (
    <text className="name" x={PADDING} y={height - 6}>
      {box.title}
    </text>
  );
  if (lines === 0) {
    const indent = ID_LETTER * Math.max(15, box.title.length + 1);
    return (
      <>
        {name}
        <text x={PADDING + indent} y={height - 6}>
          {wrapped(box.label, Math.floor((room - indent) / LETTER), 1)}
        </text>
      </>
    );
  }
  const top = box.heading === undefined ? 15 : 30;
  return (
    <>
      <text className="heading" x={PADDING} y={15}>
        {box.heading}
      </text>
      <text className="figure" x={width - PADDING} y={15} textAnchor="end">
        {box.figure}
      </text>
      {wrapped(box.label, Math.floor(room / LETTER), lines).map((line, at) => (
        <text key={at} x={PADDING} y={top + LINE * at}>
          {line}
        </text>
      ))}
      {name}
    </>
  );
}

function DepthNames({ layout: { names, down } }: { layout: Layout }) {
  return names.map(({ name, x, y }) => {
    const lines = down ? wrapped(name, 10, 3) : [name];
    return lines.map((line, at) => (
      <text
        key={name + line}
        className="level"
        x={x}
        y={y + 4 + LINE * (at - (lines.length - 1) / 2)}
        textAnchor="middle"
      >
        {line}
      </text>
    ));
  });
}

interface Props {
  name: string;
  drawing: Drawing;
  legend: Legend;
  arranged: Arranged;
  svg: RefObject<SVGSVGElement | null>;
  /** Is told the nodes that the pointer or the keyboard is on. */
  onPoint?: (nodes: string[]) => void;
}

/** The circuit's features, or an attribution graph. Shift adds a box to the choice. */
export function GraphChart({ name, drawing, legend, arranged: { arrangement, chosen, choose }, svg, onPoint }: Props) {
  const layout = useMemo(() => layOut(drawing, arrangement), [drawing, arrangement]);
  const { boxes, curves, shape } = layout;
  const [pointed, setPointed] = useState<string>();
  const isChosen = (box: Box) => box.members.some((id) => chosen.includes(id));
  const isLit = (box: Box) => box.id === pointed || isChosen(box);
  const width = Math.max(layout.width, LEGEND_WIDTH);
  const height = layout.height + legendHeight(legend);

  function behaviour(box: Box) {
    const press = (adding: boolean) => choose(adding ? [...chosen, ...box.group] : box.group);
    function enter() {
      setPointed(box.id);
      onPoint?.(box.members);
    }
    function leave() {
      setPointed(undefined);
      onPoint?.([]);
    }
    return {
      role: "button",
      tabIndex: 0,
      "aria-pressed": isChosen(box),
      onMouseEnter: enter,
      onMouseLeave: leave,
      onFocus: enter,
      onBlur: leave,
      onClick: ({ shiftKey }: { shiftKey: boolean }) => press(shiftKey),
      onKeyDown(event: KeyboardEvent) {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        press(event.shiftKey);
      },
    };
  }
  return (
    <div className={`chart node-chart ${drawing.direction}`}>
      <svg
        ref={svg}
        viewBox={`0 0 ${width} ${height}`}
        style={{ minWidth: 0.85 * width, maxWidth: 1.15 * width }}
        role="group"
        aria-label={name}
      >
        <DepthNames layout={layout} />
        <Backdrop curves={curves} />
        {curves
          .filter(({ from, to }) => isLit(from) || isLit(to))
          .map((curve) => (
            <LitCurve key={curve.key} curve={curve} />
          ))}
        {boxes.map((box) => (
          <g
            key={box.id}
            className={`box ${box.hue}`}
            transform={`translate(${box.x} ${box.y})`}
            {...(!box.fixed && behaviour(box))}
          >
            <title>
              {[...box.members, box.heading, box.label, box.pinned && "(pinned)"].filter(Boolean).join(" ")}
            </title>
            <rect width={shape.width} height={shape.height} rx={5} />
            <BoxText box={box} shape={shape} />
            {box.pinned && <circle cx={shape.width - 2} cy={1} r={4.5} />}
          </g>
        ))}
        <SvgLegend legend={legend} y={layout.height} />
      </svg>
    </div>
  );
}
