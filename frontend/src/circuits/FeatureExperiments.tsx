import { useState } from "react";
import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { WriteButton } from "../components/WriteButton";
import { FeatureLink } from "../features/FeatureLink";
import { useFeature } from "../features/queries";
import { count, signed } from "../format";
import { ExperimentCards, ExperimentGrid } from "../jobs/ExperimentCards";
import { useExperiments } from "../jobs/experiments";
import type { Subject } from "../jobs/queries";
import { ChangeView } from "../mutations/ChangeView";
import { fromZero } from "../mutations/comparisons";
import { DoseView } from "../mutations/DoseView";
import { spotName } from "../proteins/format";
import type { Spot } from "../proteins/selection";
import { describeRemainder } from "./format";

const CAUSES = 6;
const DOSES = [0, 0.5, 1, 2, 4, 8];

function Causes({ explanation, sequence }: { explanation: Schemas["Explanation"]; sequence: string }) {
  const { feature, sites, legs } = explanation;
  const { to } = useView();
  const label = useFeature(feature).data?.label;
  const named = legs.flatMap(({ causes }) => causes.slice(0, CAUSES)).filter((cause) => cause.label !== "unexplained");
  const strongest = named.filter(({ weight }) => weight > 0).toSorted((a, b) => b.weight - a.weight)[0];
  const peak = ({ i, j }: Schemas["Activations"]) =>
    [i[0], j?.[0]].flatMap((at) => (at ? [`${sequence[at - 1]}${at}`] : [])).join("–");
  return (
    <div role="group" aria-label="Causes">
      {strongest && (
        <p>
          <b>
            {label ? `“${label}”` : feature} is driven most by “{strongest.label}”,
          </b>{" "}
          mostly at {peak(strongest.sites)}.
        </p>
      )}
      {legs.map(({ tap, causes, attributed }) => (
        <table key={tap}>
          <thead>
            <tr>
              <th>
                From {tap}: {signed(attributed)} in all
              </th>
              <th className="number">Mostly at</th>
              <th className="number">
                <Term name="Weight" />
              </th>
            </tr>
          </thead>
          <tbody>
            {causes.slice(0, CAUSES).map((cause) => (
              <tr key={cause.id}>
                <td>
                  {cause.label} <FeatureLink id={cause.id} />
                </td>
                <td className="id number">{peak(cause.sites)}</td>
                <td className="number">{signed(cause.weight)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      ))}
      <p className="small">
        Summed over {count(sites, "site")} of {feature}; {describeRemainder(explanation)}.{" "}
        <Link to={to("/graph", { nodes: [feature, ...named.map(({ id }) => id)].join(), chosen: feature })}>
          See them in the atlas's graph
        </Link>
      </p>
    </div>
  );
}

interface Props {
  protein: Protein & { numbering?: Schemas["Numbered"][] | null };
  subject: Subject;
  feature?: string;
  spot: Spot;
}

export function FeatureExperiments({ protein, subject, feature, spot }: Props) {
  const [scale, setScale] = useState("0");
  const scope = { protein: protein.id, parent: subject.parent };
  const explanations = useExperiments("explanations", scope);
  const steerings = useExperiments("steerings", scope);
  const doses = useExperiments("dose-responses", scope);
  const input = subject.body;
  const site =
    spot.length === (feature?.startsWith("pair") ? 2 : 1) ? (spot.map((at) => at + 1) as [number]) : undefined;
  const nameOf = (positions: number[]) => spotName(protein.sequence, fromZero(positions), protein.numbering);
  const whyTitle = (asked: { feature: string; site?: number[] | null }) =>
    `Why ${asked.feature} fires${asked.site ? ` at ${nameOf(asked.site)}` : ""}`;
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
            const scalings = [{ feature, scale: Number(scale) }];
            steerings.start(`Scaled ${feature} by ${Number(scale)}`, { ...input, scalings });
          }}
        >
          <WriteButton
            type="button"
            onClick={() =>
              explanations.start(`${whyTitle({ feature })}, over the whole protein`, { ...input, feature })
            }
          >
            Why does {feature} fire here?
          </WriteButton>
          {site && (
            <WriteButton
              type="button"
              onClick={() => explanations.start(whyTitle({ feature, site }), { ...input, feature, site })}
            >
              Why at {nameOf(site)}?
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
          <WriteButton>Refold</WriteButton>
          <WriteButton
            type="button"
            title={`Folds it with the feature scaled by ${DOSES.join(", ")}.`}
            onClick={() =>
              doses.start(`Dose-response of ${feature}`, { ...input, feature, mode: "scale", strengths: DOSES })
            }
          >
            Dose-response
          </WriteButton>
        </form>
      )}
      <ExperimentGrid of={[explanations, steerings, doses]}>
        <ExperimentCards of={explanations} titleOf={whyTitle}>
          {(explanation) => <Causes explanation={explanation} sequence={protein.sequence} />}
        </ExperimentCards>
        <ExperimentCards of={steerings}>
          {(change, place) => <ChangeView change={change} place={place} />}
        </ExperimentCards>
        <ExperimentCards of={doses}>
          {(response) => <DoseView response={response} sequence={protein.sequence} />}
        </ExperimentCards>
      </ExperimentGrid>
    </section>
  );
}
