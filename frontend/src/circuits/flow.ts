/** Where the flow's dots and curves go: a row for each concept, and a column for each block. */
import { scalePoint } from "d3-scale";

import type { Schemas } from "../api/client";

type Node = Schemas["Node"];
type Link = Schemas["Link"];

export const nodeKey = ({ track, block, concept }: Node) => `${track}.${block}:${concept}`;
export const nodeName = ({ block, concept }: Node) => `${concept}, block ${block}`;
export const touches = (link: Link, node: string) => nodeKey(link.source) === node || nodeKey(link.target) === node;

export const WIDTH = 770;
export const NAMES = 190;
const ROW = 19;
const HEADING = 46;
const LARGEST_RADIUS = 9;
const TRACKS = ["pair", "single"];

export interface Dot extends Node {
  key: string;
  /** Of the weight into its tap or, where none comes in, of what goes out. */
  share: number;
  x: number;
  y: number;
  radius: number;
}

function dotsOf(links: Link[]) {
  const dots = new Map<string, Dot>();
  const entered = new Set(links.map(({ target }) => nodeKey(target)));
  for (const { source, target, share } of links) {
    for (const node of entered.has(nodeKey(source)) ? [target] : [source, target]) {
      const dot = dots.get(nodeKey(node)) ?? { ...node, key: nodeKey(node), share: 0, x: 0, y: 0, radius: 0 };
      dot.share += share;
      dots.set(dot.key, dot);
    }
  }
  return dots;
}

/** Concepts whose weight lies early come first, so that reading down a track follows the fold as it forms. */
function conceptsInOrder(dots: Dot[]) {
  function meanBlock(concept: string) {
    const own = dots.filter((dot) => dot.concept === concept);
    const total = own.reduce((sum, { share }) => sum + share, 0);
    return concept === "unexplained" ? Infinity : own.reduce((sum, dot) => sum + dot.block * dot.share, 0) / total;
  }
  return [...new Set(dots.map(({ concept }) => concept))].toSorted((a, b) => meanBlock(a) - meanBlock(b));
}

export function layOutFlow(links: Link[]) {
  const byKey = dotsOf(links);
  const dots = [...byKey.values()].toSorted((a, b) => a.block - b.block);
  const blocks = [...new Set(dots.map(({ block }) => block))];
  const x = scalePoint(blocks, [NAMES + 44, WIDTH - 32]);
  const largest = Math.max(...dots.map(({ share }) => share)) || 1;
  let height = 0;
  const bands = TRACKS.filter((track) => dots.some((dot) => dot.track === track)).map((track) => {
    const own = dots.filter((dot) => dot.track === track);
    const top = height + HEADING;
    const rows = conceptsInOrder(own).map((concept, row) => ({
      concept,
      y: top + ROW * row,
      dots: own.filter((dot) => dot.concept === concept),
    }));
    for (const row of rows) {
      for (const dot of row.dots) {
        dot.x = x(dot.block) ?? 0;
        dot.y = row.y;
        dot.radius = Math.max(2.5, LARGEST_RADIUS * Math.sqrt(dot.share / largest));
      }
    }
    height = top + ROW * rows.length;
    return { track, top, rows };
  });
  return { byKey, bands, height, columns: blocks.map((block) => ({ block, x: x(block) ?? 0 })) };
}

export type FlowLayout = ReturnType<typeof layOutFlow>;

/** The strongest links, of the chosen concept if there is one. They come ranked. */
export const linksToDraw = (links: Link[], most: number, chosen?: string) =>
  links.filter((link) => !chosen || touches(link, chosen)).slice(0, most);

/** The dot that an arrow key leads to. */
export function dotBeside({ bands }: FlowLayout, dot: Dot, key: string) {
  const dots = bands.flatMap(({ rows }) => rows.flatMap((row) => row.dots));
  const line = dots.filter((other) =>
    key === "ArrowUp" || key === "ArrowDown" ? other.x === dot.x : other.y === dot.y,
  );
  return line[line.indexOf(dot) + (key === "ArrowUp" || key === "ArrowLeft" ? -1 : 1)];
}
