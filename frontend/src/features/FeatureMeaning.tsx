import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { count, percent } from "../format";
import { certainty, type Certainty } from "./certainty";

type Feature = Schemas["FeatureReply"];

/** Labels are tested at strong sites. One that was measured on annotations holds from this share of the maximum. */
const STRONG_SHARE = 0.5;
const MOSTLY = 0.5;
const TONES: Partial<Record<Certainty["verdict"], string>> = {
  "Well supported": "good",
  "Fairly well supported": "good",
  Tentative: "caution",
};

function place({ track, block, model }: Feature) {
  if (track !== "lm") return `after block ${block} of ${model.name}'s folding trunk`;
  return `in layer ${block} of ${model.folded_by ? model.name : `${model.name}'s language model`}`;
}

export function FeatureMeaning({ feature }: { feature: Feature }) {
  const { to } = useView();
  const { track, concept, proteins, frequency, max, example_max: strongest } = feature;
  const { verdict, reason } = certainty(feature.label_origin, feature.labels);
  const { dominant_residue: letter, purity } = feature.evidence;
  const sites = track === "pair" ? "pairs of residues" : "residues";
  return (
    <div className="feature-meaning">
      <section aria-label="What it means">
        <h2>What it means</h2>
        <p>
          A feature is one pattern that the model has learned. This one, {place(feature)}, picks out {sites}
          {verdict === "No label held" ? "" : " like those that its label describes"}.{" "}
          {letter &&
            purity !== null &&
            purity >= MOSTLY &&
            `${percent(purity)} of its strongest sites are on the residue ${letter}. `}
          {proteins > 0 &&
            `Counting even its faintest firing, it marks ${percent(frequency)} of this atlas's ${sites}, in ${count(proteins, "protein")}. `}
          {concept && (
            <>
              More like it: <Link to={to("/features", { track, concept })}>{concept}</Link>.
            </>
          )}
        </p>
      </section>
      <section aria-label="How sure we are">
        <h2>
          How sure we are <span className={`certainty ${TONES[verdict] ?? ""}`}>{verdict}</span>
        </h2>
        <p>
          {reason}{" "}
          {strongest !== null && strongest < STRONG_SHARE * max && feature.label_score !== null && (
            <b>
              In this atlas it reaches only {percent(strongest / max)} of its full strength, so the label may not hold
              for the proteins below.
            </b>
          )}
        </p>
      </section>
    </div>
  );
}
