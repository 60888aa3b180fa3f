import { useMemo } from "react";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { useFeature } from "../features/queries";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection } from "../jobs/queries";
import { PaintedProtein } from "../proteins/PaintedProtein";
import { activationScale, NOWHERE, paintActivations } from "../proteins/painting";
import { ProteinLink } from "../proteins/ProteinLink";
import { useProtein } from "../proteins/queries";
import { SharedSelection } from "../proteins/selection";
import { paintEnds } from "./ends";

function PaintedEnds({ protein, edge }: { protein: Protein; edge: Schemas["Edge"] }) {
  const view = useView();
  const asked = view.get("ends") !== undefined;
  const { result, job, error } = useInspection(
    { body: { protein: protein.id, force_protein: false } },
    asked && { features: [edge.source, edge.target] },
  );
  const { painting, rows } = useMemo(() => {
    const [source, target] = result?.features ?? [];
    if (!source || !target)
      return { painting: { ...paintActivations(protein, NOWHERE, activationScale(1)), scales: [] }, rows: [] };
    const { both, ends } = paintEnds(protein, source, target);
    return {
      painting: both,
      rows: ends.map(({ scales: [scale], colours }) => ({ key: scale?.title ?? "", name: scale?.title, colours })),
    };
  }, [protein, result]);
  return (
    <SharedSelection>
      <PaintedProtein protein={protein} painting={painting} rows={rows} />
      <p className="facts">
        {!asked && (
          <button className="primary" onClick={() => view.set({ ends: "on" }, true)}>
            Fold it, and paint both ends
          </button>
        )}
        <span>
          <ProteinLink id={protein.id} name={protein.name} />
        </span>
      </p>
      <JobStatus job={job} error={error} />
    </SharedSelection>
  );
}

/** An edge's two features on its example, or else on the target's strongest protein. */
export function EdgeStructure({ edge }: { edge: Schemas["Edge"] }) {
  const target = useFeature(edge.target);
  const name = edge.example ?? target.data?.examples[0]?.protein;
  const { data: protein, error } = useProtein(name);
  if (!name && target.data)
    return (
      <p className="state">
        This edge was traced on the reference, and its target fires in none of the atlas's proteins.
      </p>
    );
  return protein && protein.id === name ? (
    <PaintedEnds protein={protein} edge={edge} />
  ) : (
    <Placeholder error={error ?? target.error} what="the structure" />
  );
}
