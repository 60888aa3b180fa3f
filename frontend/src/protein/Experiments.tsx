import { useState } from "react";
import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useExperiment, type Subject } from "../api/jobs";
import { asFasta, count, describeRemainder, signed, spotName } from "../format";
import { useView } from "../view";
import { ChangeView } from "./ChangeView";
import { FeatureLink } from "../components/FeatureLink";
import { JobStatus } from "../components/JobStatus";
import { Landscape } from "./Landscape";
import type { Spot } from "./linking";
import { Term } from "../components/Term";
import { WriteButton } from "../components/WriteButton";

const CAUSES = 6;

function Causes({ explanation, sequence }: { explanation: Schemas["Explanation"]; sequence: string }) {
  const { feature, sites, legs } = explanation;
  const { to } = useView();
  const nodes = [feature, ...legs.flatMap(({ causes }) => causes.slice(0, CAUSES).flatMap(({ id, label }) => (label === "unexplained" ? [] : [id])))];
  const peak = ({ i, j }: Schemas["Activations"]) => [i[0], j?.[0]].flatMap((at) => (at ? [`${sequence[at - 1]}${at}`] : [])).join("–");
  return (
    <section aria-label="Causes">
      <h2>
        Why {feature} fires <small>at {count(sites, "site")}; {describeRemainder(explanation)} · <Link to={to("/graph", { nodes: nodes.join(), chosen: feature })}>see them in the atlas's graph</Link></small>
      </h2>
      <div className="columns">
        {legs.map(({ tap, causes, attributed }) => (
          <table key={tap}>
            <thead>
              <tr>
                <th>From {tap}: {signed(attributed)} in all</th>
                <th>Mostly at</th>
                <th className="number"><Term name="Weight" /></th>
              </tr>
            </thead>
            <tbody>
              {causes.slice(0, CAUSES).map((cause) => (
                <tr key={cause.id}>
                  <td><FeatureLink id={cause.id} /> {cause.label}</td>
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

export function FeatureExperiments({ protein, subject, feature, spot }: { protein: Protein; subject: Subject; feature?: string; spot: Spot }) {
  const [scale, setScale] = useState("0");
  const explain = useExperiment("explanations", subject.parent);
  const steer = useExperiment("steerings", subject.parent, ["variants"]);
  const [explanation, change, input] = [explain.job?.result, steer.job?.result, subject.body];
  const site = spot.length === (feature?.startsWith("pair") ? 2 : 1) ? (spot.map((at) => at + 1) as [number]) : undefined;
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
          <WriteButton type="button" disabled={explain.busy} onClick={() => explain.start({ ...input, feature })}>Why does {feature} fire here?</WriteButton>
          {site && <WriteButton type="button" disabled={explain.busy} onClick={() => explain.start({ ...input, feature, site })}>Why at {spotName(protein.sequence, spot)}?</WriteButton>}
          <label title="0 ablates the feature, and 1 leaves it as it is.">
            Scale it by <input type="number" required min={-100} max={100} step="any" value={scale} onChange={({ target }) => setScale(target.value)} />
          </label>
          <WriteButton disabled={steer.busy}>Refold</WriteButton>
        </form>
      )}
      <JobStatus job={explain.job} error={explain.error} />
      <JobStatus job={steer.job} error={steer.error} />
      {explanation?.protein === protein.id && <Causes explanation={explanation} sequence={protein.sequence} />}
      {change?.original.id === protein.id && <ChangeView title={change.changed.notes.find((note) => note.startsWith("Scaled")) ?? ""} change={change} />}
    </section>
  );
}

export function Mutations({ protein, subject }: { protein: Protein; subject: Subject }) {
  const [typed, setTyped] = useState("");
  const score = useExperiment("mutations", subject.parent);
  const compare = useExperiment("variants", subject.parent, ["steerings"]);
  const upload = { input: asFasta(protein), force_protein: true, encoding: "text" as const };
  const scores = score.job?.result?.proteins.find(({ id }) => id === protein.id);
  const variant = compare.job?.result?.variants.find(({ original }) => original.id === protein.id);
  function choose(name: string) {
    setTyped(name);
    compare.start({ ...upload, variants: [name] });
  }
  return (
    <section aria-label="Mutations" className="wide">
      <h2>Mutations <small>a language model's likelihoods, not measured fitness</small></h2>
      <form
        className="controls"
        onSubmit={(event) => {
          event.preventDefault();
          choose(typed);
        }}
      >
        {!scores && <WriteButton type="button" disabled={score.busy} onClick={() => score.start(upload)}>Score every substitution</WriteButton>}
        <label>
          Variant <input type="text" required size={10} placeholder="G12D" value={typed} onChange={({ target }) => setTyped(target.value)} />
        </label>
        <WriteButton disabled={compare.busy}>Compare its fold</WriteButton>
        {scores && <span className="muted">Or choose a cell. Scored by {score.job?.result?.provenance.model.name}.</span>}
      </form>
      <JobStatus job={score.job} error={score.error} />
      {scores && <Landscape scores={scores} onChoose={choose} />}
      <JobStatus job={compare.job} error={compare.error} />
      {variant && <ChangeView title={`${variant.variant}: log-likelihood ratio ${signed(variant.llr)}`} change={variant} />}
    </section>
  );
}
