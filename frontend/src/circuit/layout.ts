/** Boxes in a column for each block, the single track above the pair track, and the curves between them. */
import type { Schemas } from "../api/client";
import type { Arrangement } from "./arrangement";

export const [BOX_WIDTH, TOP] = [184, 34];

const [GAP, LEFT, BETWEEN_TRACKS, CROWDED] = [56, 12, 26, 20];

export interface Box {
  members: string[];
  title: string;
  label: string;
  track: string;
  block: number;
  pinned: boolean;
  x: number;
  y: number;
}

export interface Curve {
  from: Box;
  to: Box;
  weight: number;
  /** Heaviest first. */
  edges: Schemas["Edge"][];
  width: number;
  path: string;
}

function boxesOf({ nodes }: Schemas["GraphReply"], { pinned, groups }: Arrangement) {
  const boxes = new Map<string, Box>();
  for (const { id, label, track, block } of nodes.toSorted((a, b) => a.block - b.block)) {
    const group = groups.find(({ members }) => members.includes(id));
    const box = group?.members.map((member) => boxes.get(member)).find(Boolean) ?? { members: [], title: "", label: group?.name ?? label, track, block, pinned: false, x: 0, y: 0 };
    box.members.push(id);
    box.title = box.members.length > 1 ? `${box.members.length} features` : id;
    box.pinned ||= pinned.includes(id);
    boxes.set(id, box);
  }
  return boxes;
}

function curvesOf(edges: Schemas["Edge"][], boxes: Map<string, Box>) {
  const curves = new Map<string, Curve>();
  for (const edge of edges) {
    const [from, to] = [boxes.get(edge.source), boxes.get(edge.target)];
    if (!from || !to || from === to) continue;
    const key = `${from.members[0]} ${to.members[0]}`;
    const curve = curves.get(key) ?? { from, to, weight: 0, edges: [], width: 0, path: "" };
    curve.weight += edge.weight;
    curve.edges.push(edge);
    curves.set(key, curve);
  }
  return [...curves.values()];
}

export function layOut(graph: Schemas["GraphReply"], arrangement: Arrangement) {
  const byFeature = boxesOf(graph, arrangement);
  const [boxes, curves] = [[...new Set(byFeature.values())], curvesOf(graph.edges, byFeature)];
  const blocks = [...new Set(boxes.map(({ block }) => block))];
  const cells = (track: string) => blocks.map((block) => boxes.filter((box) => box.block === block && (box.track === "pair") === (track === "pair")));
  const bands = [cells("single"), cells("pair")];
  const tall = bands.map((band) => Math.max(0, ...band.map((cell) => cell.length)));
  const compact = (tall[0] ?? 0) + (tall[1] ?? 0) > CROWDED;
  const [boxHeight, row] = compact ? [18, 21] : [36, 44];
  const tops = [TOP, TOP + (tall[0] ? tall[0] * row + BETWEEN_TRACKS : 0)];

  // Each box goes level with its sources, which keeps most curves from crossing.
  function level(box: Box) {
    const sources = curves.filter(({ to }) => to === box);
    return sources.reduce((sum, { from }) => sum + from.y, 0) / (sources.length || 1);
  }
  blocks.forEach((_, column) =>
    bands.forEach((band, which) => {
      const ordered = (band[column] ?? []).map((box) => ({ box, level: level(box) })).toSorted((a, b) => a.level - b.level);
      const top = (tops[which] ?? 0) + (row * ((tall[which] ?? 0) - ordered.length)) / 2;
      ordered.forEach(({ box }, at) => Object.assign(box, { x: LEFT + column * (BOX_WIDTH + GAP), y: top + at * row }));
    }),
  );
  // The two tracks' weights are in different units, so each has its own scale.
  const heaviest = new Map<string, number>();
  for (const { to, weight } of curves) heaviest.set(to.track, Math.max(heaviest.get(to.track) ?? 0, Math.abs(weight)));
  for (const curve of curves) {
    const { from, to, weight } = curve;
    const [x1, y1, x2, y2] = [from.x + BOX_WIDTH, from.y + boxHeight / 2, to.x, to.y + boxHeight / 2];
    curve.width = 0.5 + 4.5 * Math.sqrt(Math.abs(weight) / (heaviest.get(to.track) || 1));
    curve.path = `M${x1} ${y1}C${x1 + GAP / 2} ${y1} ${x2 - GAP / 2} ${y2} ${x2} ${y2}`;
  }
  const columns = blocks.map((block, column) => ({ block, x: LEFT + column * (BOX_WIDTH + GAP) + BOX_WIDTH / 2 }));
  return { boxes, curves, columns, compact, boxHeight, width: 2 * LEFT + blocks.length * (BOX_WIDTH + GAP) - GAP, height: (tops[1] ?? 0) + row * (tall[1] ?? 0) + 6 };
}

export type Layout = ReturnType<typeof layOut>;
