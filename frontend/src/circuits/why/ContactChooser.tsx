import { useMemo } from "react";
import { Link, useNavigate } from "react-router";

import type { Protein } from "../../api/client";
import { useView } from "../../browser/view";
import { probability } from "../../format";
import { PaintedProtein } from "../../proteins/PaintedProtein";
import { paintConfidence } from "../../proteins/painting";
import { PairMap } from "../../proteins/PairMap";
import { SharedSelection, useSelection } from "../../proteins/selection";
import { SavedViews } from "../SavedViews";
import { siteName } from "./drawing";
import type { Studied } from "./queries";

const SUGGESTED = 6;
/** Residues nearer than this in the sequence touch in almost any fold. */
const NOT_LOCAL = 6;

/** The surest contacts between distant residues, each from another part of the map. */
function suggestedContacts({ contacts }: Protein) {
  const chosen: { i: number; j: number; chance: number }[] = [];
  const all = contacts.values.map((chance, at) => ({ i: contacts.i[at] ?? 0, j: contacts.j?.[at] ?? 0, chance }));
  for (const one of all.toSorted((a, b) => b.chance - a.chance)) {
    const isNew = chosen.every(({ i, j }) => Math.abs(i - one.i) + Math.abs(j - one.j) >= NOT_LOCAL);
    if (chosen.length < SUGGESTED && one.j - one.i >= NOT_LOCAL && isNew) chosen.push(one);
  }
  return chosen;
}

/** For an address that names only a protein. */
export function ContactChooser({ studied: { protein, subject } }: { studied: Studied }) {
  const view = useView();
  const navigate = useNavigate();
  const { sequence } = protein;
  const selected = useSelection(sequence.length);
  const painting = useMemo(() => paintConfidence(protein), [protein]);
  const suggested = useMemo(() => suggestedContacts(protein), [protein]);
  const why = (contact: string) => view.to("/why", { protein: protein.id, submission: subject.parent, contact });
  const position = (name: string, label: string, at?: number) => (
    <label>
      {label}{" "}
      <input
        type="number"
        name={name}
        required
        min={1}
        max={sequence.length}
        defaultValue={at === undefined ? "" : at + 1}
      />
    </label>
  );
  return (
    <SharedSelection selected={selected}>
      <div className="split">
        <section aria-label="Choose a contact" className="why-chooser">
          <h2>Choose a pair on the map, or type its positions</h2>
          <form
            key={selected.join()}
            className="controls"
            action={(form) => navigate(why(`${form.get("i")}-${form.get("j")}`))}
          >
            {position("i", "Residue", selected[0])}
            {position("j", "and residue", selected[1])}
            <button className="primary">Why?</button>
          </form>
          <PairMap name={protein.id} length={sequence.length} contacts={protein.contacts}>
            A pair that is not in contact can be asked about too.
          </PairMap>
          {suggested.length > 0 && <h2>Or start with one of its surest contacts</h2>}
          <p className="facts">
            {suggested.map(({ i, j, chance }) => (
              <span key={`${i}-${j}`}>
                <Link to={why(`${i}-${j}`)}>{siteName(sequence, [i, j])}</Link>{" "}
                <span className="muted">({probability(chance)})</span>
              </span>
            ))}
          </p>
        </section>
        <div className="why-whole">
          <PaintedProtein protein={protein} painting={painting} />
        </div>
      </div>
      <SavedViews submission={subject.parent} />
    </SharedSelection>
  );
}
