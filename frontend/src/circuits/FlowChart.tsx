import { useMemo, useState, type KeyboardEvent, type RefObject } from "react";

import type { Schemas } from "../api/client";
import { count, percent } from "../format";
import { dotBeside, layOutFlow, linksToDraw, NAMES, nodeKey, nodeName, WIDTH, type Dot, type FlowLayout } from "./flow";
import { legendHeight, SvgLegend } from "./SvgLegend";
import "./circuits.css";

type Link = Schemas["Link"];

const HEADINGS: Record<string, string> = { pair: "Pairs of residues", single: "Single residues" };
const LEGEND = {
  hues: { pair: "from the pair track", single: "from the single track", negative: "suppresses" },
  note: "A dot is a concept at a block, and its area is its share of that track and block's weight. A curve is a link, and is wider the larger its share of the weight into its track and block. Earlier concepts are higher.",
};

interface Props {
  links: Link[];
  shown: number;
  svg: RefObject<SVGSVGElement | null>;
  chosen?: string;
  chosenLink?: Link;
  onChoose: (node?: string) => void;
  onChooseLink: (link: Link) => void;
}

function Axes({ layout: { bands, columns }, isFaint }: { layout: FlowLayout; isFaint: (dot: Dot) => boolean }) {
  return bands.map(({ track, top, rows }) => (
    <g key={track}>
      <text className={`heading ${track}`} x={NAMES} y={top - 22} textAnchor="end">
        {HEADINGS[track]}
      </text>
      {columns.map(({ block, x }) => (
        <text key={block} className="level" x={x} y={top - 22} textAnchor="middle">
          Block {block}
        </text>
      ))}
      {rows.map(({ concept, y, dots }) => (
        <g key={concept}>
          <line x1={NAMES + 8} x2={WIDTH - 16} y1={y} y2={y} />
          <text className={dots.every(isFaint) ? "level" : undefined} x={NAMES} y={y} dy="0.32em" textAnchor="end">
            {concept}
          </text>
        </g>
      ))}
    </g>
  ));
}

function pathOf(from?: Dot, to?: Dot) {
  if (!from || !to) return "";
  const middle = (from.x + to.x) / 2;
  return `M${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
}

/** Choosing a dot leaves only its own links. The dots are one stop for Tab, and the arrow keys move among them. */
export function FlowChart({ links, shown, svg, chosen, chosenLink, onChoose, onChooseLink }: Props) {
  const layout = useMemo(() => layOutFlow(links), [links]);
  const strongest = useMemo(() => linksToDraw(links, shown, chosen), [links, shown, chosen]);
  const [focused, setFocused] = useState<string>();
  const drawn = chosenLink && !strongest.includes(chosenLink) ? [...strongest, chosenLink] : strongest;
  const largest = Math.max(...drawn.map(({ share }) => share)) || 1;
  const ends = new Set(drawn.flatMap(({ source, target }) => [nodeKey(source), nodeKey(target)]));
  const isFaint = ({ key }: Dot) => chosen !== undefined && !ends.has(key);
  const dots = layout.bands.flatMap(({ rows }) => rows.flatMap((row) => row.dots));
  const tabStop = layout.byKey.get(focused ?? chosen ?? "") ?? dots[0];
  const toggle = ({ key }: Dot) => onChoose(key === chosen ? undefined : key);

  function press(event: KeyboardEvent, dot: Dot) {
    if (event.key === "Enter" || event.key === " ") toggle(dot);
    else if (event.key.startsWith("Arrow")) {
      const next = dotBeside(layout, dot, event.key) ?? dot;
      svg.current?.querySelectorAll<SVGElement>(".dot")[dots.indexOf(next)]?.focus();
    } else return;
    event.preventDefault();
  }
  return (
    <div className="chart flow-chart">
      <svg
        ref={svg}
        viewBox={`0 0 ${WIDTH} ${layout.height + legendHeight(LEGEND)}`}
        role="group"
        aria-label="Concept flow"
      >
        <Axes layout={layout} isFaint={isFaint} />
        {drawn.toReversed().map((link) => {
          const { source, target, share } = link;
          const path = pathOf(layout.byKey.get(nodeKey(source)), layout.byKey.get(nodeKey(target)));
          return (
            <g
              key={nodeKey(source) + nodeKey(target)}
              className={`link ${link.signed < 0 ? "negative" : source.track}${link === chosenLink ? " chosen" : ""}`}
              onClick={() => onChooseLink(link)}
            >
              <title>{`${nodeName(source)} → ${nodeName(target)}: ${percent(share)} of the weight into ${target.track}.${target.block}, in ${count(link.edges, "edge")}`}</title>
              <path className="reach" d={path} />
              <path d={path} strokeWidth={0.8 + 5 * Math.sqrt(share / largest)} />
            </g>
          );
        })}
        {dots.map((dot) => (
          <circle
            key={dot.key}
            className={`dot ${dot.track}${isFaint(dot) ? " faint" : ""}`}
            role="button"
            tabIndex={dot === tabStop ? 0 : -1}
            aria-label={dot.key}
            aria-pressed={dot.key === chosen}
            cx={dot.x}
            cy={dot.y}
            r={dot.radius}
            onClick={() => toggle(dot)}
            onFocus={() => setFocused(dot.key)}
            onKeyDown={(event) => press(event, dot)}
          >
            <title>{nodeName(dot)}</title>
          </circle>
        ))}
        <SvgLegend legend={LEGEND} y={layout.height} />
      </svg>
    </div>
  );
}
