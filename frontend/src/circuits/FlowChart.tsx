import { scalePoint } from "d3-scale";
import type { RefObject } from "react";

import type { Schemas } from "../api/client";
import { count, number, percent } from "../format";
import { withShares, type SharedLink } from "./weights";

type Node = Schemas["Node"];
type Link = Schemas["Link"];

export const nodeKey = ({ track, block, concept }: Node) => `${track}.${block}:${concept}`;

const WIDTH = 900;
const NAMES = 250;
const ROW = 17;
const HEADING = 40;
const TRACKS = ["single", "pair"];
const MOST_DRAWN = 700;

/** The paper's compression of a weight to the unit interval. */
const compressed = (weight: number, most: number) => Math.log1p((1000 * weight) / most) / Math.log(1001);

function stroke({ link, share }: SharedLink, largest: number) {
  const size = compressed(share, largest);
  return { link, share, width: 0.5 + 4.5 * size, opacity: 0.3 + 0.55 * size };
}

interface Props {
  links: Link[];
  shown: number;
  svg: RefObject<SVGSVGElement | null>;
  chosen?: string;
  onChoose: (node?: string) => void;
}

/** Concepts in rows and blocks in columns. Choosing a node leaves only its own links. */
export function FlowChart({ links, shown, svg, chosen, onChoose }: Props) {
  const nodes = new Map<string, Node & { mass: number }>();
  const shared = withShares(links);
  for (const { link, share } of shared) {
    for (const node of [link.source, link.target])
      nodes.set(nodeKey(node), { ...node, mass: (nodes.get(nodeKey(node))?.mass ?? 0) + share });
  }
  const all = [...nodes.values()].toSorted((a, b) => b.mass - a.mass);
  const blocks = [...new Set(all.map(({ block }) => block))].toSorted((a, b) => a - b);
  const rows = TRACKS.map((track) => [
    ...new Set(all.filter((node) => node.track === track).map(({ concept }) => concept)),
  ]);
  const tops = [HEADING, 2 * HEADING + ROW * (rows[0]?.length ?? 0)];
  const x = scalePoint(blocks, [NAMES + 20, WIDTH - 24]);
  const place = ({ track, block, concept }: Node) => {
    const which = TRACKS.indexOf(track);
    return [x(block) ?? 0, (tops[which] ?? 0) + ROW * (rows[which]?.indexOf(concept) ?? 0)] as const;
  };
  const drawn = shared
    .filter(({ link }) => !chosen || nodeKey(link.source) === chosen || nodeKey(link.target) === chosen)
    .slice(0, Math.min(shown, MOST_DRAWN))
    .map((one) => stroke(one, shared[0]?.share || 1));
  return (
    <svg
      ref={svg}
      className="flow"
      viewBox={`0 0 ${WIDTH} ${(tops[1] ?? 0) + ROW * (rows[1]?.length ?? 0)}`}
      role="group"
      aria-label="Concept flow"
    >
      {TRACKS.map((track, which) => (
        <g key={track} transform={`translate(0 ${tops[which]})`}>
          <text className={`heading ${track}`} x={NAMES - 14} y={-20} textAnchor="end">
            {track} track
          </text>
          {blocks.map((block) => (
            <text key={block} x={x(block)} y={-20} textAnchor="middle">
              block {block}
            </text>
          ))}
          {rows[which]?.map((concept, row) => (
            <text key={concept} x={NAMES} y={ROW * row} dy="0.32em" textAnchor="end">
              {concept}
            </text>
          ))}
        </g>
      ))}
      {drawn.toReversed().map(({ link, share, width, opacity }) => {
        const [x1, y1] = place(link.source);
        const [x2, y2] = place(link.target);
        const middle = (x1 + x2) / 2;
        return (
          <path
            key={nodeKey(link.source) + nodeKey(link.target)}
            className={link.source.track}
            strokeWidth={width}
            opacity={0.6 * opacity}
            d={`M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`}
          >
            <title>{`${link.source.concept} → ${link.target.concept}: ${number(link.weight)}, in ${count(link.edges, "edge")}; ${percent(share)} of the weight into ${link.target.track}.${link.target.block}`}</title>
          </path>
        );
      })}
      {all.map((node) => {
        const key = nodeKey(node);
        const [cx, cy] = place(node);
        const choose = () => onChoose(key === chosen ? undefined : key);
        return (
          <circle
            key={key}
            className={node.track}
            role="button"
            tabIndex={0}
            aria-label={key}
            aria-pressed={key === chosen}
            cx={cx}
            cy={cy}
            r={0.7 * Math.sqrt((18 + 430 * compressed(node.mass, all[0]?.mass ?? 1)) / Math.PI)}
            onClick={choose}
            onKeyDown={(event) => event.key === "Enter" && choose()}
          >
            <title>{key}</title>
          </circle>
        );
      })}
    </svg>
  );
}
