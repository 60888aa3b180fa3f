import { useMemo } from "react";
import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Notes } from "../components/Notes";
import { Placeholder } from "../components/Placeholder";
import { count } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection } from "../jobs/queries";
import { spotName } from "../proteins/format";
import { useProteinLinks } from "../proteins/links";
import { PaintedProtein } from "../proteins/PaintedProtein";
import { NOWHERE, paintActivations, type Scale } from "../proteins/painting";
import { PairMap } from "../proteins/PairMap";
import { ProteinLink } from "../proteins/ProteinLink";
import { useProtein } from "../proteins/queries";
import { AlignedExamples } from "./AlignedExamples";
import { ExampleGrid } from "./ExampleGrid";
import { withLoneSites } from "./loneSites";

type Feature = Schemas["FeatureReply"];

const asSubject = (protein: string) => ({ body: { protein, force_protein: false } });

function StrongestSite({ feature, protein }: { feature: Feature; protein: Protein }) {
  const links = useProteinLinks(protein.id, asSubject(protein.id));
  const sites = feature.examples.find((example) => example.protein === protein.id)?.activations;
  const spot = [sites?.i[0], sites?.j?.[0]].flatMap((position) => (position ? [position - 1] : []));
  return (
    <p className="strongest-site">
      <ProteinLink id={protein.id} name={protein.name} query={{ feature: feature.id }} />
      {spot.length > 0 && (
        <span>
          Strongest at <b>{spotName(protein.sequence, spot)}</b>{" "}
          {!feature.model.folded_by && (
            <Link className="button" title="Trace what makes it fire here" to={links.whyFeature(feature.id, spot)}>
              Why?
            </Link>
          )}
        </span>
      )}
    </p>
  );
}

interface Props {
  feature: Feature;
  chosen: Schemas["Example"];
  scale: Scale;
}

/** The grid of a feature's proteins, and the chosen one's structure. */
export function FeatureOnProteins({ feature, chosen, scale }: Props) {
  const view = useView();
  const { data: protein, error, isPlaceholderData } = useProtein(chosen.protein);
  const whole = useInspection(asSubject(chosen.protein), !!view.get("whole") && { features: [feature.id] });
  const computed = whole.result;
  // While the next protein loads the last one is still shown, and must never wear another's activations.
  const painting = useMemo(() => {
    const shown = feature.examples.find((example) => example.protein === protein?.id);
    const sites = computed?.protein === protein?.id ? computed?.features[0] : undefined;
    return protein && withLoneSites(paintActivations(protein, (sites ?? shown)?.activations ?? NOWHERE, scale));
  }, [feature, protein, computed, scale]);
  const caption = `${feature.label} (${feature.id})`;
  return (
    <div className="feature-proteins">
      <ExampleGrid feature={feature} chosen={chosen.protein} scale={scale} />
      <div className="chosen-protein results" aria-busy={isPlaceholderData}>
        {protein && painting ? (
          <>
            <StrongestSite feature={feature} protein={protein} />
            <PaintedProtein protein={protein} painting={painting} />
            <p className="muted">
              {count(protein.sequence.length, "residue")}, as predicted by{" "}
              {(feature.model.folded_by ?? feature.model).name}.
            </p>
            <Notes notes={protein.notes} />
          </>
        ) : (
          <Placeholder error={error} what="the structure" />
        )}
        <AlignedExamples feature={feature} scale={scale} />
      </div>
      {feature.track === "pair" && protein && painting && (
        <div>
          <PairMap
            name={protein.id}
            caption={caption}
            length={protein.sequence.length}
            contacts={protein.contacts}
            pairs={painting.pairs}
          >
            {!view.get("whole") && chosen.count > chosen.activations.values.length && (
              <button onClick={() => view.set({ whole: "on" }, true)}>Compute the whole map</button>
            )}
          </PairMap>
          <JobStatus job={whole.job} error={whole.error} />
        </div>
      )}
    </div>
  );
}
