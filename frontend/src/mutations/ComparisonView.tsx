import { useMemo } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Notes } from "../components/Notes";
import { Term } from "../components/Term";
import { count, percent } from "../format";
import { DeleteButton } from "../jobs/DeleteButton";
import { alignmentBlocks } from "../proteins/alignment";
import { spotName, withoutId } from "../proteins/format";
import { fromZero, labelledFirst, sidesOf, type Side } from "./comparisons";
import { DifferenceList } from "./DifferenceList";
import { describeChange } from "./differences";
import { DosePanel } from "./DosePanel";
import { LinkedFolds } from "./LinkedFolds";
import { PatchPanel } from "./PatchPanel";

interface Props {
  id: string;
  comparison: Schemas["Comparison"];
}

function describeContacts({ contacts_lost, contacts_gained, original }: Schemas["Comparison"], name: string) {
  const [largest] = contacts_lost;
  if (!largest && contacts_gained.length === 0) return "No contact is made or broken.";
  const loss = largest ? `, most clearly ${spotName(original.sequence, fromZero(largest.site))},` : "";
  return `${name} loses ${count(contacts_lost.length, "contact")}${loss} and gains ${contacts_gained.length || "none"}.`;
}

function describeFeatures({ tracks }: Schemas["Comparison"], [first, second]: [Side, Side]) {
  const { lost, gained } = tracks.single ?? tracks.lm ?? {};
  const only = (side: Side, change: Schemas["SiteChange"] | undefined, sites: "sites" | "changed_sites") =>
    change
      ? [
          `“${change.label}” fires at ${spotName(side.protein.sequence, fromZero(change[sites][0] ?? []))} only in ${side.name}.`,
        ]
      : [];
  return [
    ...only(first, labelledFirst(lost)[0], "sites"),
    ...only(second, labelledFirst(gained)[0], "changed_sites"),
  ].join(" ");
}

export function ComparisonView({ id, comparison }: Props) {
  const view = useView();
  const variant = view.get("b") ? undefined : view.get("variant");
  const submission = view.get("submission");
  const sides = useMemo(() => sidesOf(comparison, variant), [comparison, variant]);
  const [first, second] = sides;
  const { alignment, provenance, tm_score, rmsd, notes } = comparison;
  const { verdict, detail } = describeChange(comparison, second.partners);
  const fullName = ({ protein }: Side) => withoutId(protein.id, protein.name) || protein.id;
  const title = variant ? `${variant} in ${fullName(first)}` : `${fullName(first)} and ${fullName(second)}`;
  const rows = { own: alignment.original, relative: alignment.changed, start: 1, relative_start: 1 };
  const foldNotes = new Set([...first.protein.notes, ...second.protein.notes]);
  return (
    <div className="comparison">
      <title>{`${title} · foldlens`}</title>
      <h1>{title}</h1>
      <section aria-label="What changed" className="what-changed">
        <p>
          <b>{verdict}</b> {detail} {describeContacts(comparison, second.name)} {describeFeatures(comparison, sides)}
        </p>
        <p className="facts small">
          <span>
            {count(alignment.pairs.length, "residue")} aligned, {percent(alignment.identity)} identical
          </span>
          <span>
            <Term name="TM-score" /> {tm_score.toFixed(2)}
          </span>
          <span>RMSD {rmsd.toFixed(1)} Å</span>
          {submission && (
            <Link to={view.to(`/submissions/${submission}`, { protein: view.get("a") })}>Back to the submission</Link>
          )}
          <Link to={view.to("/compare", { submission, a: view.get("a") })}>Compare others</Link>
          <a download={`${first.protein.id}-${second.protein.id}.json`} href={`/api/comparisons/${id}`}>
            JSON
          </a>
          <DeleteButton job={id} name="this comparison" />
        </p>
        <Notes notes={notes} className="notice caution" />
      </section>
      <div className="compared">
        <LinkedFolds comparison={comparison} sides={sides} parent={id} />
        <DifferenceList comparison={comparison} sides={sides} />
      </div>
      <Notes notes={[...foldNotes]} />
      <details>
        <summary>
          The alignment: {first.name} above, {second.name} below
        </summary>
        <pre className="alignment">{alignmentBlocks(rows as Schemas["Alignment"]).join("\n\n")}</pre>
      </details>
      {provenance.model.folded_by ? (
        <p className="muted">{provenance.model.name} does not fold, so nothing in it can be patched or steered.</p>
      ) : (
        <>
          <PatchPanel comparison={comparison} sides={sides} parent={id} />
          <DosePanel comparison={comparison} sides={sides} parent={id} />
        </>
      )}
    </div>
  );
}
