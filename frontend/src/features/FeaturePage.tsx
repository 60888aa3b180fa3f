import { useMemo } from "react";
import { Link, useParams } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { EdgeList } from "../circuits/EdgeList";
import { Placeholder } from "../components/Placeholder";
import { Term } from "../components/Term";
import { number, percent } from "../format";
import { featureScale } from "../proteins/painting";
import { SharedSelection } from "../proteins/selection";
import { trackClass } from "./FeatureLink";
import { FeatureMeaning } from "./FeatureMeaning";
import { FeatureOnProteins } from "./FeatureOnProteins";
import { FeatureStatistics } from "./FeatureStatistics";
import { LabelPanel } from "./LabelPanel";
import { useFeature } from "./queries";
import { SimilarFeatures } from "./SimilarFeatures";
import "./features.css";

type Feature = Schemas["FeatureReply"];

function Figures({ feature }: { feature: Feature }) {
  const { to } = useView();
  return (
    <section aria-label="In numbers">
      <h2>In numbers</h2>
      <p className="facts">
        <span>
          <Term name="Feature" /> <span className={trackClass(feature.id)}>{feature.id}</span>
        </span>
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
          <Term name="Proteins" /> {feature.proteins.toLocaleString("en")}
        </span>
        {feature.edges > 0 && (
          <Link to={to("/graph", { nodes: feature.id, chosen: feature.id })}>Open in the graph</Link>
        )}
      </p>
    </section>
  );
}

function FeatureView({ feature }: { feature: Feature }) {
  const wanted = useView().get("protein");
  const chosen = feature.examples.find(({ protein }) => protein === wanted) ?? feature.examples[0];
  const scale = useMemo(() => featureScale(feature.max), [feature.max]);
  return (
    <SharedSelection>
      <title>{`${feature.label} · ${feature.id} · foldlens`}</title>
      <h1>
        {feature.label} <small className={trackClass(feature.id)}>{feature.id}</small>
      </h1>
      <FeatureMeaning feature={feature} />
      {chosen ? (
        <FeatureOnProteins feature={feature} chosen={chosen} scale={scale} />
      ) : (
        <p className="state">
          This feature fires in the proteins that labels were fitted on, but in none of this atlas's.
        </p>
      )}
      <div className="columns roomy feature-details">
        <Figures feature={feature} />
        <LabelPanel feature={feature} />
      </div>
      <FeatureStatistics feature={feature} />
      <div className="columns">
        <SimilarFeatures items={feature.similar} />
        {feature.track !== "lm" && (
          <>
            <EdgeList feature={feature.id} direction="in" />
            <EdgeList feature={feature.id} direction="out" />
          </>
        )}
      </div>
    </SharedSelection>
  );
}

export function FeaturePage() {
  const { id = "" } = useParams();
  const { data, error, isPlaceholderData } = useFeature(id);
  if (!data) return <Placeholder error={error} what={id} />;
  return (
    <div className="feature-page results" aria-busy={isPlaceholderData}>
      <FeatureView feature={data} />
    </div>
  );
}
