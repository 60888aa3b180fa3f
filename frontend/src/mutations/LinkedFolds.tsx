import { useEffect, useEffectEvent, useMemo, useState, type ReactNode } from "react";

import type { Schemas } from "../api/client";
import { capitalised, count } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection } from "../jobs/queries";
import { PaintedProtein } from "../proteins/PaintedProtein";
import { activationScale, featureScale, paintActivations, paintShift, type Painting } from "../proteins/painting";
import { SharedSelection, useSharedSelection, type Spot } from "../proteins/selection";
import { fromZero, useChosenDifference, type Compared, type Side } from "./comparisons";
import type { Partners } from "./differences";

/** More marks than this would hide the fold. */
const MOST_MARKS = 6;
const MARKED_SITES = 3;

/** How far each aligned residue lies from its partner. An unaligned one is left grey. */
function paintDistances(comparison: Schemas["Comparison"], [first, second]: [Side, Side]): Painting[] {
  const shift = comparison.shift.map((distance, at) => (second.partners[at] === undefined ? 0 : distance));
  const { scales, values, colours } = paintShift({ ...comparison, shift });
  const along = (residues: Partners) => ({
    scales,
    values: residues.map((at) => (at === undefined ? undefined : values[at])),
    colours: residues.map((at) => (at === undefined ? undefined : colours[at])),
  });
  const aligned = second.partners.map((partner, at) => (partner === undefined ? undefined : at));
  return [along(first.partners), { ...along(aligned), trace: first.protein.ca }];
}

function paintContact({ site, changed_site, before, after }: Schemas["ContactChange"], [first, second]: [Side, Side]) {
  const scale = activationScale(1, "Contact probability");
  const paint = ({ protein }: Side, [i, j]: [number, number], value: number) =>
    paintActivations(protein, { i: [i], j: [j], values: [value] }, scale);
  return [paint(first, site, before), paint(second, changed_site, after)];
}

type Selection = ReturnType<typeof useSharedSelection>;
const aligned = (spot: Spot, partners: Partners) => spot.flatMap((at) => partners[at] ?? []);

/** Each fold has its own selection. The one that the pointer or the keyboard is in leads, and the other follows. */
function Follower({ first, sides, leader }: { first: Selection; sides: [Side, Side]; leader: number }) {
  const second = useSharedSelection();
  const pointed = (leader === 0 ? first : second).hovered;
  const follow = useEffectEvent((spot: Spot) =>
    leader === 0 ? second.hover(aligned(spot, sides[0].partners)) : first.hover(aligned(spot, sides[1].partners)),
  );
  useEffect(() => follow(pointed), [pointed]);
  return null;
}

function Pair({ panes, sides, leader }: { panes: ReactNode[]; sides: [Side, Side]; leader: number }) {
  const first = useSharedSelection();
  return (
    <>
      {panes[0]}
      <SharedSelection>
        <Follower first={first} sides={sides} leader={leader} />
        {panes[1]}
      </SharedSelection>
    </>
  );
}

/** Both folds, painted alike. Pointing at a residue of one points at its partner in the other. */
export function LinkedFolds({ comparison, sides, parent }: Compared) {
  const [leader, setLeader] = useState(0);
  const { feature, contact } = useChosenDifference(comparison);
  const question = feature !== undefined && { features: [feature.id] };
  const inFirst = useInspection({ body: sides[0].body, parent }, question);
  const inSecond = useInspection({ body: sides[1].body, parent }, question);
  const before = inFirst.result?.features[0];
  const after = inSecond.result?.features[0];

  const paintings = useMemo(() => {
    if (before && after) {
      const scale = before.atlas_max
        ? featureScale(before.atlas_max)
        : activationScale(Math.max(before.max, after.max));
      return [
        paintActivations(sides[0].protein, before.activations, scale),
        paintActivations(sides[1].protein, after.activations, scale),
      ];
    }
    return contact ? paintContact(contact, sides) : paintDistances(comparison, sides);
  }, [comparison, sides, contact, before, after]);

  const sites = feature ? [feature.sites, feature.changed_sites] : contact && [[contact.site], [contact.changed_site]];
  const panes = sides.map(({ name, protein, edited }, at) => {
    const chosen = sites?.[at]?.slice(0, MARKED_SITES).flatMap(fromZero) ?? [];
    const marked = [...new Set([...(edited.length > MOST_MARKS ? [] : edited), ...chosen])];
    const { job, error } = at === 0 ? inFirst : inSecond;
    const painting = paintings[at] as Painting;
    return (
      <section
        key={at}
        aria-label={capitalised(name)}
        onPointerMove={() => setLeader(at)}
        onFocus={() => setLeader(at)}
      >
        <h2>
          {capitalised(name)}{" "}
          <small>
            {count(protein.sequence.length, "residue")}
            {painting.trace && `, over a thin trace of ${sides[0].name}`}
          </small>
        </h2>
        <PaintedProtein
          protein={protein}
          painting={painting}
          caption={painting.trace && `The thin trace is ${sides[0].name}`}
          marked={marked}
        />
        <JobStatus job={job} error={error} />
      </section>
    );
  });
  return (
    <SharedSelection>
      <Pair panes={panes} sides={sides} leader={leader} />
    </SharedSelection>
  );
}
