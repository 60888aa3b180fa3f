/** A backbone as a few SVG paths. They are cut into layers by depth, so that near parts hide far ones. */
import type { Schemas } from "../api/client";

const LAYERS = 10;
const MARGIN = 4;
/** In Å. A small protein is drawn small, so that its line is no thicker than the others'. */
const LEAST_HEIGHT = 34;
const ASPECT = 1.6;

interface Layer {
  /** From 0, the farthest, to 1. */
  nearness: number;
  silent: string;
  lit: string;
}

const range = (values: number[]) => [Math.min(...values), Math.max(...values)] as const;
/** SVG's y runs down the page. */
const point = ([x = 0, y = 0]: number[]) => `${x.toFixed(1)} ${(-y).toFixed(1)}`;
const midway = (one: number[], other = one) => one.map((value, axis) => (value + (other[axis] ?? 0)) / 2);

function frame(trace: number[][]) {
  const [left, right] = range(trace.map(([x = 0]) => x));
  const [top, bottom] = range(trace.map(([, y = 0]) => -y));
  const height = Math.max(LEAST_HEIGHT, bottom - top + 2 * MARGIN, (right - left + 2 * MARGIN) / ASPECT);
  return [(left + right - ASPECT * height) / 2, (top + bottom - height) / 2, ASPECT * height, height].join(" ");
}

export function sketch({ trace, lit, pairs }: Schemas["Drawing"]) {
  const isLit = new Set(lit.map((position) => position - 1));
  const [far, near] = range(trace.map(([, , z = 0]) => z));
  const layers = Array.from({ length: LAYERS }, (_, at) => ({ nearness: at / (LAYERS - 1), silent: "", lit: "" }));
  // Where the curve passes a residue: a little inside its corner.
  const onCurve = trace.map((ca, at) => midway(ca, midway(midway(ca, trace[at - 1]), midway(ca, trace[at + 1]))));
  trace.forEach((ca, at) => {
    const layer = layers[Math.round(((LAYERS - 1) * ((ca[2] ?? 0) - far)) / (near - far || 1))] as Layer;
    const curve = `M${point(midway(ca, trace[at - 1]))}Q${point(ca)} ${point(midway(ca, trace[at + 1]))}`;
    layer[isLit.has(at) ? "lit" : "silent"] += curve;
  });
  const rods = pairs.map(([i, j]) => `M${point(onCurve[i - 1] ?? [])}L${point(onCurve[j - 1] ?? [])}`).join("");
  const alone = [...isLit].filter((at) => !isLit.has(at - 1) && !isLit.has(at + 1));
  const beads = alone.map((at) => `M${point(onCurve[at] ?? [])}h0`).join("");
  return { viewBox: frame(trace), layers, rods, beads };
}
