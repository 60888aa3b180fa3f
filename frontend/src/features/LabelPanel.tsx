import { useState } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { Term } from "../components/Term";
import { WriteButton } from "../components/WriteButton";
import { count, percent } from "../format";
import { ANNOTATED } from "./certainty";
import { useAddEdit, useEdits } from "./queries";

type Feature = Schemas["FeatureReply"];

function Score({ label }: { label: Schemas["Label"] }) {
  const { measurement: measured, score, origin } = label;
  if (measured) {
    const annotated = origin === ANNOTATED;
    return (
      <p className="facts">
        <span>
          <Term name={annotated ? "Precision by residue" : "Fit"} /> {percent(measured.fit)}
        </span>
        <span>
          <Term name="Background" /> {percent(measured.background)}
        </span>
        <span>
          <Term name={annotated ? "Regions or sites found" : "Specificity"} /> {percent(measured.specificity)}
        </span>
        <span className="muted">
          On {count(measured.sites, annotated ? "residue" : "strong site")} in{" "}
          {count(measured.clusters, "held-out cluster")}
          {measured.scored_on && `, each from ${measured.scored_on}`}.
        </span>
      </p>
    );
  }
  if (origin === "measured") return <p className="muted">No short description held on unrelated proteins.</p>;
  return score === null ? (
    <p className="muted">Not tested on held-out sites.</p>
  ) : (
    <p className="facts">
      <span>
        <Term name="Accuracy" /> {percent(score)}
      </span>
    </p>
  );
}

function Editor({ feature }: { feature: Feature }) {
  const [text, setText] = useState("");
  const add = useAddEdit(feature.id);
  const save = (label: string | null) => add.mutate({ label, author: "" }, { onSuccess: () => setText("") });
  return (
    <form
      className="controls"
      onSubmit={(event) => {
        event.preventDefault();
        save(text);
      }}
    >
      <input
        type="text"
        aria-label="Your label"
        placeholder="Write a better label"
        required
        maxLength={200}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <WriteButton disabled={add.isPending || !text.trim()}>Save</WriteButton>
      {feature.label_origin === "edited" && (
        <WriteButton type="button" onClick={() => save(null)}>
          Revert
        </WriteButton>
      )}
      <Alert error={add.error} />
    </form>
  );
}

/** Every name that a feature has had, each with its origin and score. */
export function LabelPanel({ feature }: { feature: Feature }) {
  const { to } = useView();
  const edits = useEdits(feature.id).data?.items ?? [];
  const { category, concept, kind, track } = feature;
  return (
    <section aria-label="Labels">
      <h2>Labels</h2>
      {feature.labels.map((label) => (
        <div key={label.origin} className="entry">
          {label.label} <span className="tag">{label.origin}</span>
          <Score label={label} />
        </div>
      ))}
      <p className="facts">
        {category && (
          <span>
            <Term name="Category" /> <Link to={to("/features", { category })}>{category}</Link>
          </span>
        )}
        {concept && (
          <span>
            <Term name="Concept" /> <Link to={to("/features", { track, concept })}>{concept}</Link>
          </span>
        )}
        {kind === "identity" && <span className="muted">Reads residue type alone.</span>}
      </p>
      <Editor key={feature.id} feature={feature} />
      {edits.map(({ label, author, created }) => (
        <p key={created}>
          {label ?? <i>Reverted</i>}{" "}
          <span className="tag">
            edited {author && `by ${author} `}on {new Date(1000 * created).toLocaleDateString()}
          </span>
        </p>
      ))}
    </section>
  );
}
