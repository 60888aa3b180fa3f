import { useMemo } from "react";
import { Link, useParams } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { EdgeList } from "../circuits/EdgeList";
import { Notes } from "../components/Notes";
import { Placeholder } from "../components/Placeholder";
import { Term } from "../components/Term";
import { count, number, percent } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection } from "../jobs/queries";
import { withoutId } from "../proteins/format";
import { PaintedProtein } from "../proteins/PaintedProtein";
import { featureScale, NOWHERE, paintActivations } from "../proteins/painting";
import { PairMap } from "../proteins/PairMap";
import { useProtein } from "../proteins/queries";
import { SharedSelection } from "../proteins/selection";
import { AlignedExamples } from "./AlignedExamples";
import { trackClass } from "./FeatureLink";
import { FeatureStatistics } from "./FeatureStatistics";
import { LabelPanel } from "./LabelPanel";
import { useFeature } from "./queries";
import { SimilarFeatures } from "./SimilarFeatures";

type Feature = Schemas["FeatureReply"];

function Examples({ feature, chosen }: { feature: Feature; chosen?: string }) {
  const view = useView();
  return (
    <section aria-label="Strongest proteins">
      <h2>Strongest proteins</h2>
      <table className="choices">
        <thead>
          <tr>
            <th>Protein</th>
            <th className="number">{feature.track === "pair" ? "Pairs" : "Residues"}</th>
            <th className="number">
              <Term name="Max" />
            </th>
          </tr>
        </thead>
        <tbody>
          {feature.examples.map(({ protein, name, count: sites, max }) => (
            <tr key={protein}>
              <td>
                <button
                  aria-pressed={protein === chosen}
                  title={name}
                  onClick={() => view.set({ protein, whole: undefined })}
                >
                  <b>{protein}</b> {withoutId(protein, name)}
                </button>
              </td>
              <td className="number">{sites}</td>
              <td className="number">{number(max)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function FeatureView({ feature }: { feature: Feature }) {
  const view = useView();
  const wanted = view.get("protein");
  const chosen = feature.examples.find(({ protein }) => protein === wanted) ?? feature.examples[0];
  const { data: protein, error } = useProtein(chosen?.protein);
  const scale = useMemo(() => featureScale(feature.max), [feature.max]);
  const whole = useInspection(
    { body: { protein: chosen?.protein, force_protein: false } },
    !!chosen && !!view.get("whole") && { features: [feature.id] },
  );
  const computed = whole.result;
  // While the next protein loads the last one is still shown, and must never wear another's activations.
  const painting = useMemo(() => {
    const shown = feature.examples.find((example) => example.protein === protein?.id);
    const sites = computed?.protein === protein?.id ? computed?.features[0] : undefined;
    return protein && paintActivations(protein, (sites ?? shown)?.activations ?? NOWHERE, scale);
  }, [feature, protein, computed, scale]);
  return (
    <SharedSelection>
      <title>{`${feature.id} · foldlens`}</title>
      <h1>
        <span className={trackClass(feature.id)}>{feature.id}</span> {feature.label}
      </h1>
      <p className="facts">
        <span>
          <Term name="Label" /> {feature.label_origin}
        </span>
        {feature.label_score !== null && (
          <span>
            <Term name="Score" /> {percent(feature.label_score)}
          </span>
        )}
        <span>
          <Term name="Atlas max" /> {feature.example_max === null ? "none" : number(feature.example_max)}
        </span>
        <span>
          <Term name="Overall max" /> {number(feature.max)} <span className="muted">with the reference proteins</span>
        </span>
        <span>
          <Term name="Frequency" /> {percent(feature.frequency)}
        </span>
        <span>
          <Term name="Proteins" /> {feature.proteins}
        </span>
        {feature.edges > 0 && (
          <Link to={view.to("/graph", { nodes: feature.id, chosen: feature.id })}>Open in the graph</Link>
        )}
      </p>
      <div className="split">
        <div>
          {!chosen ? (
            <p className="state">
              This feature fires in the proteins that labels were fitted on, but in none of this atlas's.
            </p>
          ) : protein && painting ? (
            <>
              <PaintedProtein protein={protein} painting={painting} />
              <p className="muted">
                <Link to={view.to(`/proteins/${protein.id}`, { feature: feature.id })}>{protein.id}</Link>,{" "}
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
        <aside>
          <LabelPanel feature={feature} />
          {chosen && <Examples feature={feature} chosen={chosen.protein} />}
          {feature.track === "pair" && chosen && protein && painting && (
            <PairMap length={protein.sequence.length} contacts={protein.contacts} pairs={painting.pairs}>
              {!view.get("whole") && chosen.count > chosen.activations.values.length && (
                <button onClick={() => view.set({ whole: "on" }, true)}>Compute the whole map</button>
              )}
            </PairMap>
          )}
          <JobStatus job={whole.job} error={whole.error} />
        </aside>
      </div>
      <FeatureStatistics feature={feature} />
      <div className="columns">
        <SimilarFeatures items={feature.similar} />
        <EdgeList feature={feature.id} direction="in" />
        <EdgeList feature={feature.id} direction="out" />
      </div>
    </SharedSelection>
  );
}

export function FeaturePage() {
  const { id = "" } = useParams();
  const { data, error } = useFeature(id);
  return data ? <FeatureView feature={data} /> : <Placeholder error={error} what={id} />;
}
