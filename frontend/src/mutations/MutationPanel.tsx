import { useState } from "react";

import type { Protein } from "../api/client";
import { WriteButton } from "../components/WriteButton";
import { signed } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useExperiment, type Subject } from "../jobs/queries";
import { asFasta } from "../proteins/format";
import { ChangeView } from "./ChangeView";
import { Landscape } from "./Landscape";

export function MutationPanel({ protein, subject }: { protein: Protein; subject: Subject }) {
  const [typed, setTyped] = useState("");
  const score = useExperiment("mutations", subject.parent);
  const compare = useExperiment("variants", subject.parent, ["steerings"]);
  const upload = { input: asFasta(protein), force_protein: true, encoding: "text" as const };
  const scores = score.job?.result?.proteins.find(({ id }) => id === protein.id);
  const variant = compare.job?.result?.variants.find(({ original }) => original.id === protein.id);
  function choose(name: string) {
    setTyped(name);
    compare.start({ ...upload, variants: [name], numbering: "auto" });
  }
  return (
    <section aria-label="Mutations" className="wide">
      <h2>
        Mutations <small>a language model's likelihoods, not measured fitness</small>
      </h2>
      <form
        className="controls"
        onSubmit={(event) => {
          event.preventDefault();
          choose(typed);
        }}
      >
        {!scores && (
          <WriteButton type="button" disabled={score.busy} onClick={() => score.start(upload)}>
            Score every substitution
          </WriteButton>
        )}
        <label>
          Variant{" "}
          <input
            type="text"
            required
            size={10}
            placeholder="G12D"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </label>
        <WriteButton disabled={compare.busy}>Compare its fold</WriteButton>
        {scores && (
          <span className="muted">Or choose a cell. Scored by {score.job?.result?.provenance.model.name}.</span>
        )}
      </form>
      <JobStatus job={score.job} error={score.error} />
      {scores && <Landscape scores={scores} onChoose={choose} />}
      <JobStatus job={compare.job} error={compare.error} />
      {variant && (
        <ChangeView title={`${variant.variant}: log-likelihood ratio ${signed(variant.llr)}`} change={variant} />
      )}
    </section>
  );
}
