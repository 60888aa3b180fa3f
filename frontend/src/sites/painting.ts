import type { Protein, Schemas } from "../api/client";
import { activationScale, paintActivations, type Painting, type Scale } from "../proteins/painting";

/** The farthest apart that the Cα of two bonded cysteines can be, in Å. */
const BONDING_REACH = 7.5;
const BOND: Scale = { title: "Bond", max: 1, colour: () => "rgb(204, 163, 0)" };

type Span = { start: number; end: number; partner: number | null };

const positions = ({ start, end }: Span) => Array.from({ length: end - start + 1 }, (_, at) => start + at);

/** Why a cysteine's bond to its partner cannot be drawn on this structure, if it cannot. */
export function whyNoBond({ ca }: Protein, { start, partner }: Span) {
  if (partner === null) return undefined;
  const one = ca[start - 1];
  const other = ca[partner - 1];
  const pair = `C${start} and C${partner}`;
  if (!one?.length || !other?.length) return `${pair} are not both observed in this structure, so no bond is drawn.`;
  const apart = Math.hypot(...one.map((value, axis) => value - (other[axis] ?? 0)));
  return apart > BONDING_REACH
    ? `The Cα of ${pair} are ${apart.toFixed(1)} Å apart in this structure, so no bond is drawn.`
    : undefined;
}

/** The site has its own probability. A disulfide's pair has another, on the map, and is a rod if it is within reach. */
export function paintSite(protein: Protein, site: Schemas["Site"]): Painting {
  const i = positions(site);
  const scale = activationScale(1, "Probability");
  const painting = paintActivations(protein, { i, j: null, values: i.map(() => site.score) }, scale);
  if (site.partner === null) return painting;
  const ends = { i: site.start - 1, j: site.partner - 1 };
  return {
    ...painting,
    pairs: site.partner_score ? [{ ...ends, value: site.partner_score, scale }] : undefined,
    rods: whyNoBond(protein, site) ? [] : [{ ...ends, value: 1, scale: BOND }],
  };
}

export function markSites(protein: Protein, sites: Span[], colour: string) {
  const marked = new Set(sites.flatMap(positions));
  return [...protein.sequence].map((_, at) => (marked.has(at + 1) ? colour : undefined));
}
