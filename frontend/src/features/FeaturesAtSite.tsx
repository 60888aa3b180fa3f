import { useState } from "react";

import type { Schemas } from "../api/client";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection, type Subject } from "../jobs/queries";
import type { Spot } from "../proteins/selection";
import { FeatureChoices } from "./FeatureChoices";
import { tapOf, trackOf } from "./ids";
import { firingAt, namedFirst, strengthOf, type FeatureRow } from "./onProtein";

interface Props {
  subject: Subject;
  spot: Spot;
  taps: string[];
  /** For one of the atlas's proteins, the features that are known without the model. */
  stored?: Schemas["RankedFeature"][];
}

const ranked = (rows: FeatureRow[]) => namedFirst(rows.toSorted((a, b) => (strengthOf(b) ?? 0) - (strengthOf(a) ?? 0)));

/** What fires at the chosen residue or pair: in the language model, and at the chosen depth of the trunk. */
export function FeaturesAtSite({ subject, spot, taps, stored }: Props) {
  // The model may be a large download, so looking at an atlas's protein never starts it unasked.
  const [asked, setAsked] = useState(false);
  const held = asked ? undefined : stored;
  const site = spot.map((at) => at + 1) as [number];
  const { result, job, error } = useInspection(subject, !held && { site });
  const rows = held
    ? firingAt(held, spot)
    : result?.site
        .filter(({ id }) => trackOf(id) === "lm" || taps.includes(tapOf(id)))
        .map((row) => ({ ...row, max: row.value }));
  return (
    <>
      <JobStatus job={job} error={error} />
      {rows && rows.length > 0 && <FeatureChoices rows={ranked(rows)} measure="Activation" />}
      {held ? (
        <p className="muted">
          {rows?.length
            ? "These are only the features that the atlas stores for it. "
            : "No stored feature fires here. "}
          <button className="tool" onClick={() => setAsked(true)}>
            Run the model to list them all
          </button>
        </p>
      ) : (
        rows?.length === 0 && <p className="muted">No feature fires here at this depth.</p>
      )}
    </>
  );
}
