/** An edge's weight is in the units of its target's tap, so lists keep taps apart. Across taps, `share` compares. */
import { tapOf } from "../features/ids";

/** Each target tap's edges, heaviest first. */
export function byTargetTap<Edge extends { target: string; weight: number }>(edges: Edge[]) {
  const groups = new Map<string, Edge[]>();
  for (const edge of edges.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight))) {
    const group = groups.get(tapOf(edge.target)) ?? [];
    group.push(edge);
    groups.set(tapOf(edge.target), group);
  }
  return [...groups]
    .map(([tap, group]) => ({ tap, edges: group }))
    .toSorted((a, b) => a.tap.localeCompare(b.tap, "en", { numeric: true }));
}
