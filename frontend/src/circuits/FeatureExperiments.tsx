import { useState } from "react";
import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { WriteButton } from "../components/WriteButton";
import { FeatureLink } from "../features/FeatureLink";
import { count, signed } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useExperiment, type Subject } from "../jobs/queries";
import { ChangeView } from "../mutations/ChangeView";
import { spotName } from "../proteins/format";
import type { Spot } from "../proteins/selection";
import { describeRemainder } from "./format";

const CAUSES = 6;

function Causes({ explanation, sequence }: { explanation: Schemas["Explanation"]; sequence: string }) {
  const { feature, sites, legs } = explanation;
  const { to } = useView();
  const nodes = [
    feature,
    ...legs.flatMap(({ causes }) =>
      causes.slice(0, CAUSES).flatMap(({ id, label }) => (label === "unexplained" ? [] : [id])),
    ),
  ];
  const peak = ({ i, j }: Schemas["Activations"]) =>
    [i[0], j?.[0]].flatMap((at) => (at ? [`${sequence[at - 1]}${at}`] : [])).join("–");
  return (
    <section aria-label="Causes">
      <h2>
        Why {feature} fires{" "}
        <small>
          at {count(sites, "site")}; {describeRemainder(explanation)} ·{" "}
          <Link to={to("/graph", { nodes: nodes.join(), chosen: feature })}>see them in the atlas's graph</Link>
        </small>
      </h2>
      <div className="columns">
        {legs.map(({ tap, causes, attributed }) => (
          <table key={tap}>
            <thead>
              <tr>
                <th>
                  From {tap}: {signed(attributed)} in all
                </th>
                <th>Mostly at</th>
                <th className="number">
                  <Term name="Weight" />
                </th>
              </tr>
            </thead>
            <tbody>
              {causes.slice(0, CAUSES).map((cause) => (
                <tr key={cause.id}>
                  <td>
                    <FeatureLink id={cause.id} /> {cause.label}
                  </td>
                  <td className="id">{peak(cause.sites)}</td>
                  <td className="number">{signed(cause.weight)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        ))}
      </div>
    </section>
  );
}

export function FeatureExperiments({
  protein,
  subject,
  feature,
  spot,
}: {
  protein: Protein;
  subject: Subject;
  feature?: string;
  spot: Spot;
}) {
  const [scale, setScale] = useState("0");
  const explain = useExperiment("explanations", subject.parent);
  const steer = useExperiment("steerings", subject.parent, ["variants"]);
  const explanation = explain.job?.result;
  const change = steer.job?.result;
  const input = subject.body;
  const site =
    spot.length === (feature?.startsWith("pair") ? 2 : 1) ? (spot.map((at) => at + 1) as [number]) : undefined;
  return (
    <section aria-label="Experiments" className="wide">
      <h2>Experiments</h2>
      {!feature || feature.startsWith("lm") ? (
        <p className="muted">Choose a trunk feature above, to trace its causes or to scale it.</p>
      ) : (
        <form
          className="controls"
          onSubmit={(event) => {
            event.preventDefault();
            steer.start({ ...input, scalings: [{ feature, scale: Number(scale) }] });
          }}
        >
          <WriteButton type="button" disabled={explain.busy} onClick={() => explain.start({ ...input, feature })}>
            Why does {feature} fire here?
          </WriteButton>
          {site && (
            <WriteButton
              type="button"
              disabled={explain.busy}
              onClick={() => explain.start({ ...input, feature, site })}
            >
              Why at {spotName(protein.sequence, spot)}?
            </WriteButton>
          )}
          <label title="0 ablates the feature, and 1 leaves it as it is.">
            Scale it by{" "}
            <input
              type="number"
              required
              min={-100}
              max={100}
              step="any"
              value={scale}
              onChange={({ target }) => setScale(target.value)}
            />
          </label>
          <WriteButton disabled={steer.busy}>Refold</WriteButton>
        </form>
      )}
      <JobStatus job={explain.job} error={explain.error} />
      <JobStatus job={steer.job} error={steer.error} />
      {explanation?.protein === protein.id && <Causes explanation={explanation} sequence={protein.sequence} />}
      {change?.original.id === protein.id && (
        <ChangeView title={change.changed.notes.find((note) => note.startsWith("Scaled")) ?? ""} change={change} />
      )}
    </section>
  );
}
