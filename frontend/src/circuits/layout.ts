/** Boxes in a column for each block, the single track above the pair track, and the curves between them. */
import type { Schemas } from "../api/client";
import { tapOf, trackOf } from "../features/ids";
import type { Arrangement } from "./arrangement";

export const BOX_WIDTH = 184;
export const TOP = 34;

const GAP = 56;
const LEFT = 12;
const BETWEEN_TRACKS = 26;
const CROWDED = 20;

/** How far each curve lies below the last between the same two boxes. */
const SPACING = 8;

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

/** The edges between two boxes. A group can hold several taps, and then has a curve for each. */
export interface Curve {
  key: string;
  from: Box;
  to: Box;
  /** Of its edges' sources. */
  track: string;
  /** Of its edges' targets, whose units its weight is in. */
  tap: string;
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
    const box = group?.members.map((member) => boxes.get(member)).find(Boolean) ?? {
      members: [],
      title: "",
      label: group?.name ?? label,
      track,
      block,
      pinned: false,
      x: 0,
      y: 0,
    };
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
    const from = boxes.get(edge.source);
    const to = boxes.get(edge.target);
    if (!from || !to || from === to) continue;
    const track = trackOf(edge.source);
    const tap = tapOf(edge.target);
    const key = `${from.members[0]} ${to.members[0]} ${track} ${tap}`;
    const curve = curves.get(key) ?? { key, from, to, track, tap, weight: 0, edges: [], width: 0, path: "" };
    curve.weight += edge.weight;
    curve.edges.push(edge);
    curves.set(key, curve);
  }
  return [...curves.values()];
}

export function layOut(graph: Schemas["GraphReply"], arrangement: Arrangement) {
  const byFeature = boxesOf(graph, arrangement);
  const boxes = [...new Set(byFeature.values())];
  const curves = curvesOf(graph.edges, byFeature);
  const blocks = [...new Set(boxes.map(({ block }) => block))];
  const cells = (track: string) =>
    blocks.map((block) => boxes.filter((box) => box.block === block && (box.track === "pair") === (track === "pair")));
  const bands = [cells("single"), cells("pair")];
  const tall = bands.map((band) => Math.max(0, ...band.map((cell) => cell.length)));
  const compact = (tall[0] ?? 0) + (tall[1] ?? 0) > CROWDED;
  const boxHeight = compact ? 18 : 36;
  const row = compact ? 21 : 44;
  const tops = [TOP, TOP + (tall[0] ? tall[0] * row + BETWEEN_TRACKS : 0)];

  // Each box goes level with its sources, which keeps most curves from crossing.
  function level(box: Box) {
    const sources = curves.filter(({ to }) => to === box);
    return sources.reduce((sum, { from }) => sum + from.y, 0) / (sources.length || 1);
  }
  blocks.forEach((_, column) =>
    bands.forEach((band, which) => {
      const ordered = (band[column] ?? [])
        .map((box) => ({ box, level: level(box) }))
        .toSorted((a, b) => a.level - b.level);
      const top = (tops[which] ?? 0) + (row * ((tall[which] ?? 0) - ordered.length)) / 2;
      ordered.forEach(({ box }, at) => Object.assign(box, { x: LEFT + column * (BOX_WIDTH + GAP), y: top + at * row }));
    }),
  );
  // Weights into different taps are in different units, so each tap has its own scale.
  const heaviest = new Map<string, number>();
  for (const { tap, weight } of curves) heaviest.set(tap, Math.max(heaviest.get(tap) ?? 0, Math.abs(weight)));
  const alongside = new Map<string, number>();
  for (const curve of curves) {
    const { from, to, tap, weight } = curve;
    const ends = `${from.members[0]} ${to.members[0]}`;
    const earlier = alongside.get(ends) ?? 0;
    alongside.set(ends, earlier + 1);
    const down = boxHeight / 2 + SPACING * earlier;
    const start = { x: from.x + BOX_WIDTH, y: from.y + down };
    const end = { x: to.x, y: to.y + down };
    curve.width = 0.5 + 4.5 * Math.sqrt(Math.abs(weight) / (heaviest.get(tap) || 1));
    curve.path = `M${start.x} ${start.y}C${start.x + GAP / 2} ${start.y} ${end.x - GAP / 2} ${end.y} ${end.x} ${end.y}`;
  }
  const columns = blocks.map((block, column) => ({ block, x: LEFT + column * (BOX_WIDTH + GAP) + BOX_WIDTH / 2 }));
  return {
    boxes,
    curves,
    columns,
    compact,
    boxHeight,
    width: 2 * LEFT + blocks.length * (BOX_WIDTH + GAP) - GAP,
    height: (tops[1] ?? 0) + row * (tall[1] ?? 0) + 6,
  };
}

export type Layout = ReturnType<typeof layOut>;
