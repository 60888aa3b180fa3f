/** Where a graph's boxes and curves go. Depth runs across the page or down it, and every curve follows it. */
import type { Arrangement } from "./arrangement";

export interface DrawnNode {
  id: string;
  label: string;
  /** A first line, and a figure at its right. */
  heading?: string;
  figure?: string;
  /** The class that colours it. */
  hue: string;
  depth: number;
  /** Bands lie side by side, each through every depth. */
  band: 0 | 1;
  /** It is always drawn, and cannot be chosen. */
  fixed?: boolean;
}

export interface DrawnEdge {
  source: string;
  target: string;
  weight: number;
  /** Only weights in one unit are added, or drawn on one scale. */
  unit: string;
  /** The path of its own page. */
  page?: string;
}

export interface Drawing {
  direction: "across" | "down";
  nodes: DrawnNode[];
  /** Heaviest first. */
  edges: DrawnEdge[];
  depthName: (depth: number) => string;
}

export interface Box extends DrawnNode {
  /** Its nodes, which are all at its depth. */
  members: string[];
  /** These and the rest of their group. */
  group: string[];
  /** Its node's id, or how many it has. */
  title: string;
  pinned: boolean;
  x: number;
  y: number;
}

/** The edges between two boxes, of one hue and in one unit. */
export interface Curve {
  key: string;
  from: Box;
  to: Box;
  hue: string;
  unit: string;
  weight: number;
  edges: DrawnEdge[];
  width: number;
  path: string;
}

/** A box's size, its lines of label, and the gaps to the next depth and to its neighbour. */
const SHAPES = {
  across: { width: 204, height: 50, lines: 2, gap: 56, apart: 8 },
  crowded: { width: 300, height: 19, lines: 0, gap: 56, apart: 3 },
  down: { width: 132, height: 64, lines: 2, gap: 30, apart: 6 },
};
const MARGIN = 12;
/** The room for the depths' names. */
const NAMES = { across: 34, down: 74 };
const BETWEEN_BANDS = 26;
const CROWDED = 14;
/** How far each curve lies from the last between the same two boxes. */
const SPACING = 8;

/** A group has a box at each of its depths. One box for all would have edges that run backwards. */
function boxesOf(nodes: DrawnNode[], { pinned, groups }: Arrangement) {
  const boxes = new Map<string, Box>();
  for (const node of nodes.toSorted((a, b) => a.depth - b.depth)) {
    const group = groups.find(({ members }) => members.includes(node.id));
    const shared = group?.members.map((member) => boxes.get(member)).find((box) => box?.depth === node.depth);
    const box = shared ?? {
      ...node,
      label: group?.name ?? node.label,
      members: [],
      group: group?.members ?? [node.id],
      title: node.fixed ? "" : node.id,
      pinned: false,
      x: 0,
      y: 0,
    };
    box.members.push(node.id);
    box.pinned ||= pinned.includes(node.id);
    if (shared) {
      box.title = `${box.id} +${box.members.length - 1}`;
      box.figure = undefined;
      box.heading &&= `${box.members.length} nodes`;
    }
    boxes.set(node.id, box);
  }
  return boxes;
}

function curvesOf({ nodes, edges }: Drawing, boxes: Map<string, Box>) {
  const hues = new Map(nodes.map(({ id, hue }) => [id, hue]));
  const curves = new Map<string, Curve>();
  for (const edge of edges) {
    const from = boxes.get(edge.source);
    const to = boxes.get(edge.target);
    if (!from || !to || from === to) continue;
    const hue = hues.get(edge.source) ?? "";
    const key = `${from.id} ${to.id} ${hue} ${edge.unit}`;
    const curve = curves.get(key) ?? { key, from, to, hue, unit: edge.unit, weight: 0, edges: [], width: 0, path: "" };
    curve.weight += edge.weight;
    curve.edges.push(edge);
    curves.set(key, curve);
  }
  return [...curves.values()];
}

export function layOut(drawing: Drawing, arrangement: Arrangement) {
  const byNode = boxesOf(drawing.nodes, arrangement);
  const boxes = [...new Set(byNode.values())];
  const curves = curvesOf(drawing, byNode);
  const depths = [...new Set(boxes.map(({ depth }) => depth))];
  const bands = [0, 1].map((band) =>
    depths.map((depth) => boxes.filter((box) => box.depth === depth && box.band === band)),
  );
  const [first = 0, second = 0] = bands.map((band) => Math.max(0, ...band.map((cell) => cell.length)));
  const down = drawing.direction === "down";
  const shape = SHAPES[!down && first + second > CROWDED ? "crowded" : drawing.direction];

  // Places are worked out along the depth and across it, and only then turned into x and y.
  const point = (along: number, across: number) => (down ? { x: across, y: along } : { x: along, y: across });
  const alongOf = (box: Box) => (down ? box.y : box.x);
  const acrossOf = (box: Box) => (down ? box.x : box.y);
  const length = down ? shape.height : shape.width;
  const breadth = down ? shape.width : shape.height;
  const step = breadth + shape.apart;
  const start = NAMES[drawing.direction];
  const secondStart = start + first * step + (first && second ? BETWEEN_BANDS : 0);
  const middles = [start + (first * step) / 2, secondStart + (second * step) / 2];
  const levelAt = (level: number) => MARGIN + level * (length + shape.gap);

  bands.forEach((band, which) => band.flat().forEach((box) => Object.assign(box, point(0, middles[which] ?? 0))));
  // Each box goes level with its sources, which keeps most curves from crossing.
  function wanted(box: Box) {
    const sources = curves.filter(({ to }) => to === box);
    return sources.length ? sources.reduce((sum, { from }) => sum + acrossOf(from), 0) / sources.length : acrossOf(box);
  }
  depths.forEach((_, level) =>
    bands.forEach((band, which) => {
      const cell = (band[level] ?? []).map((box) => ({ box, at: wanted(box) })).toSorted((a, b) => a.at - b.at);
      const edge = (middles[which] ?? 0) - (step * cell.length) / 2;
      cell.forEach(({ box }, at) => Object.assign(box, point(levelAt(level), edge + at * step)));
    }),
  );

  const heaviest = new Map<string, number>();
  for (const { unit, weight } of curves) heaviest.set(unit, Math.max(heaviest.get(unit) ?? 0, Math.abs(weight)));
  const alongside = new Map<string, number>();
  for (const curve of curves) {
    const { from, to, unit, weight } = curve;
    const earlier = alongside.get(`${from.id} ${to.id}`) ?? 0;
    alongside.set(`${from.id} ${to.id}`, earlier + 1);
    const at = (along: number, box: Box) => {
      const { x, y } = point(along, acrossOf(box) + breadth / 2 + SPACING * earlier);
      return `${x} ${y}`;
    };
    const leaves = alongOf(from) + length;
    const enters = alongOf(to);
    const bend = 0.6 * shape.gap;
    curve.width = 0.5 + 4.5 * Math.sqrt(Math.abs(weight) / (heaviest.get(unit) || 1));
    curve.path = `M${at(leaves, from)}C${at(leaves + bend, from)} ${at(enters - bend, to)} ${at(enters, to)}`;
  }
  const names = depths.map((depth, level) => ({
    name: drawing.depthName(depth),
    ...point(levelAt(level) + length / 2, down ? start / 2 : start - 16),
  }));
  const corner = point(levelAt(depths.length) - shape.gap + MARGIN, secondStart + second * step + shape.apart);
  return { boxes, curves, names, shape, down, width: corner.x, height: corner.y };
}

export type Layout = ReturnType<typeof layOut>;
