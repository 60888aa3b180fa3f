import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection, type Subject } from "../jobs/queries";
import { spotName } from "../proteins/format";
import type { Spot } from "../proteins/selection";
import { FeatureChoices } from "./FeatureChoices";
import { tapOf } from "./ids";

interface Props {
  protein: Protein;
  numbering?: Schemas["Numbered"][] | null;
  subject: Subject;
  spot: Spot;
  taps: string[];
}

/** Everything that fires at the chosen residue or pair, at the chosen depth. */
export function FeaturesAtSite({ protein, numbering, subject, spot, taps }: Props) {
  const view = useView();
  const site = spot.map((at) => at + 1) as [number];
  const { result, job, error } = useInspection(subject, spot.length > 0 && { site });
  const rows = result?.site.filter(({ id }) => taps.includes(tapOf(id)));
  const limits = { type: "number", min: 1, max: protein.sequence.length };
  return (
    <section aria-label="At the site">
      <h2>{spot.length ? `At ${spotName(protein.sequence, spot, numbering)}` : "What fires where"}</h2>
      <form
        key={site.join()}
        className="controls"
        action={(form) => view.set({ at: form.getAll("at").filter(Boolean).join() })}
      >
        <label>
          Position <input {...limits} name="at" required defaultValue={site[0]} />
        </label>
        <label>
          paired with <input {...limits} name="at" defaultValue={site.at(1)} />
        </label>
        <button>Show</button>
      </form>
      {spot.length === 0 && (
        <p className="muted">Or click a residue on the structure or the tracks, or a pair on the map.</p>
      )}
      <JobStatus job={job} error={error} />
      {rows?.length === 0 && <p className="muted">No feature fires here at this depth.</p>}
      {rows && rows.length > 0 && (
        <FeatureChoices rows={rows.map((row) => ({ ...row, max: row.value }))} measure="Activation" />
      )}
    </section>
  );
}
