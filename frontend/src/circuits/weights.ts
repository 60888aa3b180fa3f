/** An edge's weight is in the units of its target's tap. Only weights into one tap may be added, or ranked by size. */
import type { Schemas } from "../api/client";
import { tapOf } from "../features/ids";

interface Weighted {
  target: string;
  weight: number;
}

/** Each target tap's edges, heaviest first. */
export function byTargetTap<Edge extends Weighted>(edges: Edge[]) {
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

/** The heaviest edge into each tap, then the second heaviest into each, and so on. */
export function heaviestInTurn<Edge extends Weighted>(edges: Edge[]) {
  return byTargetTap(edges)
    .flatMap((group) => group.edges.map((edge, rank) => ({ edge, rank })))
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ edge }) => edge);
}

export interface SharedLink {
  link: Schemas["Link"];
  /** Of the weight of all the given links into its target's tap. */
  share: number;
}

/** Largest share first. A share has no unit, so links into different taps can be compared by it. */
export function withShares(links: Schemas["Link"][]): SharedLink[] {
  const tap = ({ target }: Schemas["Link"]) => `${target.track}.${target.block}`;
  const totals = new Map<string, number>();
  for (const link of links) totals.set(tap(link), (totals.get(tap(link)) ?? 0) + link.weight);
  return links
    .map((link) => ({ link, share: link.weight / (totals.get(tap(link)) || 1) }))
    .toSorted((a, b) => b.share - a.share);
}
