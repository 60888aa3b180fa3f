import { useRef } from "react";

import { WriteButton } from "../components/WriteButton";
import { capitalised, percent } from "../format";
import { ExperimentCards, ExperimentGrid } from "../jobs/ExperimentCards";
import { useExperiments } from "../jobs/experiments";
import { spotName } from "../proteins/format";
import { ChangeView } from "./ChangeView";
import { fromZero, type Compared } from "./comparisons";
import { ContactField, contactIn } from "./ContactField";
import { SweepView } from "./SweepView";
import { describeTap } from "./taps";

type Ends = [number, number];

/** The second protein's states, put into the first's pass. */
export function PatchPanel({ comparison, sides: [first, second], parent }: Compared) {
  const form = useRef<HTMLFormElement>(null);
  const scope = { protein: first.protein.id, parent };
  const sweeps = useExperiments("patch-sweeps", scope);
  const patches = useExperiments("patches", scope);
  const { sequence } = first.protein;
  const taps = Object.keys(comparison.provenance.dictionaries);
  const both = { ...first.body, donor: second.body, alignment: comparison.alignment.pairs };
  const judged = (contact?: Ends | null) => (contact ? `, judged by ${spotName(sequence, fromZero(contact))}` : "");
  const limits = { type: "number", required: true, min: 1, max: sequence.length };

  function patch(tap: string, [start, end]: Ends, contact?: Ends | null) {
    const positions = comparison.alignment.pairs.map(([own]) => own).filter((own) => own >= start && own <= end);
    // With no aligned position among them, the server is left to say so.
    const sites = (positions.length ? positions : [start]).map((position): [number] => [position]);
    patches.start(`Patched ${start}–${end} at ${describeTap(tap)}${judged(contact)}`, { ...both, tap, sites, contact });
  }
  function sweep() {
    const contact = contactIn(new FormData(form.current ?? undefined), comparison)?.site;
    sweeps.start(`Sweep by block${judged(contact)}`, { ...both, contact });
  }
  return (
    <section aria-label="Patching" className="wide">
      <h2>Where is the difference decided?</h2>
      <p className="muted">
        Patching puts what the model computes for {second.name} into its pass over {first.name}. Recovery is how far the
        contacts then move toward those of {second.name}: 0% is not at all, and 100% is all the way.
      </p>
      <form
        ref={form}
        className="controls"
        onSubmit={(event) => {
          event.preventDefault();
          const fields = new FormData(event.currentTarget);
          const ends = fields.getAll("ends").map(Number);
          patch(String(fields.get("tap")), [Math.min(...ends), Math.max(...ends)], contactIn(fields, comparison)?.site);
        }}
      >
        <WriteButton type="button" className="primary" onClick={sweep}>
          Sweep by block
        </WriteButton>
        <label>
          Or patch positions <input {...limits} name="ends" defaultValue={1} />
        </label>
        <label>
          to <input {...limits} name="ends" defaultValue={sequence.length} />
        </label>
        <label>
          at{" "}
          <select name="tap" defaultValue={taps.find((tap) => tap.startsWith("pair"))}>
            {taps.map((tap) => (
              <option key={tap} value={tap}>
                {capitalised(describeTap(tap))}
              </option>
            ))}
          </select>
        </label>
        <WriteButton>Patch</WriteButton>
        <ContactField comparison={comparison} label="Judge by" none="All contacts" />
      </form>
      <ExperimentGrid of={[sweeps, patches]}>
        <ExperimentCards of={sweeps}>
          {(result) => (
            <SweepView
              sweep={result}
              length={sequence.length}
              onChoose={(tap, segment) => patch(tap, segment, result.contact)}
            />
          )}
        </ExperimentCards>
        <ExperimentCards of={patches}>
          {(result, place) => (
            <>
              <p>
                <b>
                  {result.recovery === null
                    ? "The two folds do not differ here, so there is nothing to recover."
                    : `This recovers ${percent(result.recovery)} of the difference.`}
                </b>{" "}
                Below, the patched fold is set against the unpatched one.
              </p>
              <ChangeView change={result} place={place} />
            </>
          )}
        </ExperimentCards>
      </ExperimentGrid>
    </section>
  );
}
