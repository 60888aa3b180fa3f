import { useState } from "react";

import type { Schemas } from "../api/client";
import { WriteButton } from "../components/WriteButton";
import { capitalised } from "../format";
import { ExperimentCards, ExperimentGrid } from "../jobs/ExperimentCards";
import { useExperiments } from "../jobs/experiments";
import { spotName } from "../proteins/format";
import { changedFeatures, fromZero, useChosenDifference, type Compared } from "./comparisons";
import { ContactField, contactIn } from "./ContactField";
import { DoseView } from "./DoseView";

type Mode = Schemas["DoseResponse"]["mode"];

const MODES: Record<Mode, string> = {
  scale: "Scale it wherever it fires",
  add: "Add to it where the two differ",
  clamp: "Set it where the two differ",
};

/** One of the features that differ, steered at several strengths in either protein. */
export function DosePanel({ comparison, sides, parent }: Compared) {
  const [mode, setMode] = useState<Mode>("scale");
  const doses = useExperiments("dose-responses", { protein: sides[0].protein.id, parent });
  const features = changedFeatures(comparison).filter(
    ({ id }, at, all) => all.findIndex((other) => other.id === id) === at,
  );
  const chosen = useChosenDifference(comparison).feature?.id ?? comparison.tracks.pair?.lost[0]?.id;

  function start(fields: FormData) {
    const feature = features.find(({ id }) => id === fields.get("feature"));
    if (!feature) return;
    const isFirst = fields.get("side") === "0";
    const side = sides[isFirst ? 0 : 1];
    const strengths = String(fields.get("strengths"))
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(Number);
    const contact = contactIn(fields, comparison)?.[isFirst ? "site" : "changed_site"];
    const sites = mode === "scale" ? null : feature[isFirst ? "sites" : "changed_sites"];
    const followed = contact ? `, following ${spotName(side.protein.sequence, fromZero(contact))}` : "";
    const title = `“${feature.label}” (${feature.id}) in ${side.name}: ${mode} ${strengths.join(", ")}${followed}`;
    doses.start(title, { ...side.body, feature: feature.id, mode, strengths, sites, contact });
  }
  return (
    features.length > 0 && (
      <section aria-label="Dose-response" className="wide">
        <h2>What does one feature do?</h2>
        <p className="muted">
          A dose-response curve turns a feature down and up, and folds the protein at each strength.{" "}
          {mode === "scale"
            ? "0 takes the feature out, and 1 leaves it as it is."
            : "Strengths are in the feature's own units, at up to eight sites."}
        </p>
        <form
          className="controls"
          onSubmit={(event) => {
            event.preventDefault();
            start(new FormData(event.currentTarget));
          }}
        >
          <label>
            Feature{" "}
            <select key={chosen} name="feature" defaultValue={chosen}>
              {features.map(({ id, label }) => (
                <option key={id} value={id}>
                  {label} ({id})
                </option>
              ))}
            </select>
          </label>
          <label>
            in{" "}
            <select name="side">
              {sides.map(({ name }, at) => (
                <option key={at} value={at}>
                  {capitalised(name)}
                </option>
              ))}
            </select>
          </label>
          <label>
            How{" "}
            <select value={mode} onChange={({ target }) => setMode(target.value as Mode)}>
              {Object.entries(MODES).map(([value, words]) => (
                <option key={value} value={value}>
                  {words}
                </option>
              ))}
            </select>
          </label>
          <label>
            Strengths{" "}
            <input
              type="text"
              name="strengths"
              required
              size={14}
              pattern="\s*(-?(\d+\.?\d*|\.\d+)([\s,]+|$))+"
              title="Numbers, with commas between"
              defaultValue="0, 0.5, 1, 2, 4, 8"
            />
          </label>
          <ContactField comparison={comparison} label="Follow" none="No contact" />
          <WriteButton>Plot the dose-response</WriteButton>
        </form>
        <ExperimentGrid of={[doses]}>
          <ExperimentCards of={doses}>
            {(response) => (
              <DoseView
                response={response}
                sequence={sides[response.protein === sides[0].protein.id ? 0 : 1].protein.sequence}
              />
            )}
          </ExperimentCards>
        </ExperimentGrid>
      </section>
    )
  );
}
