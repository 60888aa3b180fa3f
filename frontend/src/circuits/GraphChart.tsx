import { memo, useState, type RefObject } from "react";
import { Link } from "react-router";

import { useView } from "../browser/view";
import { count, signed } from "../format";
import { BOX_WIDTH, TOP, type Box, type Curve, type Layout } from "./layout";

const LETTERS = 27;

const cut = (text: string) => (text.length > LETTERS ? `${text.slice(0, LETTERS - 1)}…` : text);
const hueOf = ({ track, weight }: Curve) => (weight < 0 ? "negative" : track);

/** Drawn once. Pointing at a box touches only the layer above. */
const Backdrop = memo(function Backdrop({ curves }: { curves: Curve[] }) {
  const opacity = Math.max(0.15, Math.min(0.55, 5 / Math.sqrt(curves.length)));
  return (
    <g className="curves" strokeOpacity={opacity}>
      {curves.map((curve) => (
        <path key={curve.key} className={hueOf(curve)} d={curve.path} strokeWidth={curve.width} />
      ))}
    </g>
  );
});

interface Props {
  layout: Layout;
  chosen: string[];
  onChoose: (members: string[], adding: boolean) => void;
  svg: RefObject<SVGSVGElement | null>;
}

function HighlightedCurves({ curves }: { curves: Curve[] }) {
  const { to } = useView();
  return curves.map((curve) => (
    <Link key={curve.key} tabIndex={-1} to={to(`/edges/${curve.edges[0]?.source}/${curve.edges[0]?.target}`)}>
      <path className={hueOf(curve)} d={curve.path} strokeWidth={curve.width + 0.5} />
      <title>{`${curve.from.title} to ${curve.to.title}: ${signed(curve.weight)} into ${curve.tap}, in ${count(curve.edges.length, "edge")}`}</title>
    </Link>
  ));
}

export function GraphChart({ layout, chosen, onChoose, svg }: Props) {
  const { boxes, curves, columns, compact, boxHeight, width, height } = layout;
  const [hovered, setHovered] = useState<Box>();
  const isChosen = (box: Box) => box.members.some((id) => chosen.includes(id));
  const lit = new Set([hovered, ...boxes.filter(isChosen)]);
  return (
    <div className="graph scroll">
      <svg
        ref={svg}
        viewBox={`0 0 ${width} ${height}`}
        style={{ minWidth: 0.75 * width, maxWidth: 1.15 * width }}
        role="group"
        aria-label="Feature graph"
      >
        {columns.map(({ block, x }) => (
          <text key={block} className="muted" x={x} y={TOP - 14} textAnchor="middle">
            block {block}
          </text>
        ))}
        <Backdrop curves={curves} />
        <HighlightedCurves curves={curves.filter(({ from, to }) => lit.has(from) || lit.has(to))} />
        {boxes.map((box) => (
          <g
            key={box.members[0]}
            className={`box ${box.track}`}
            transform={`translate(${box.x} ${box.y})`}
            role="button"
            tabIndex={0}
            aria-pressed={isChosen(box)}
            onMouseEnter={() => setHovered(box)}
            onMouseLeave={() => setHovered(undefined)}
            onClick={(event) => onChoose(box.members, event.shiftKey)}
            onKeyDown={(event) => event.key === "Enter" && onChoose(box.members, event.shiftKey)}
          >
            <title>{`${box.title} ${box.label}${box.pinned ? " (pinned)" : ""}`}</title>
            <rect width={BOX_WIDTH} height={boxHeight} rx={4} />
            {!compact && (
              <text className="name" x={7} y={14}>
                {box.title}
              </text>
            )}
            <text x={7} y={boxHeight - (compact ? 5 : 7)}>
              {cut(box.label)}
            </text>
            {box.pinned && <circle cx={BOX_WIDTH} cy={0} r={5} />}
          </g>
        ))}
      </svg>
    </div>
  );
}
