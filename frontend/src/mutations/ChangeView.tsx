import { useMemo, useState } from "react";

import type { Schemas } from "../api/client";
import { Notes } from "../components/Notes";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { number } from "../format";
import { spotName } from "../proteins/format";
import { PaintedProtein } from "../proteins/PaintedProtein";
import { paintShift } from "../proteins/painting";
import { SharedSelection } from "../proteins/selection";
import { describeChange } from "./differences";
import "./mutations.css";

const SHOWN = 6;
const NAMED_MARKS = 8;
// A browser has about sixteen WebGL contexts, and takes the oldest away for each one more.
const DRAWN_UNASKED = 3;

function Movements({ title, rows }: { title: string; rows: Schemas["Movement"][] }) {
  return (
    <table>
      <thead>
        <tr>
          <th>{title}</th>
          <th className="number">Summed activation</th>
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, SHOWN).map(({ id, label, before, after }) => (
          <tr key={id}>
            <td>
              {label} <FeatureLink id={id} />
            </td>
            <td className="number">
              {number(before)} → {number(after)}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface Props {
  title?: string;
  change: Schemas["Change"];
  /** Residues of the changed protein to point out; from 0. */
  marked?: number[];
  /** Among several results, from 0, the newest. Older ones draw their fold only when asked to. */
  place?: number;
}

/** A changed fold, coloured by how far it moved, over the trace of the original. */
export function ChangeView({ title, change, marked = [], place = 0 }: Props) {
  const [asked, setAsked] = useState(false);
  const painting = useMemo(() => paintShift(change), [change]);
  const { verdict, detail } = describeChange(change);
  const byTrack = Object.entries(change.disruption_by_track).map(([track, share]) => `${track} ${share.toFixed(3)}`);
  const marks = marked.map((at) => spotName(change.changed.sequence, [at]));
  return (
    <div className="change" role="group" aria-label="Changed fold">
      {title && <h2>{title}</h2>}
      <div role="status">
        <Notes notes={change.notes} className="notice caution" />
      </div>
      <p>
        <b>{verdict}</b> {detail}
      </p>
      {place < DRAWN_UNASKED || asked ? (
        <SharedSelection>
          <PaintedProtein
            protein={change.changed}
            painting={painting}
            caption="The changed fold, over a thin trace of the original"
            marked={marked}
          />
        </SharedSelection>
      ) : (
        <button onClick={() => setAsked(true)}>Show the fold</button>
      )}
      <p className="facts small">
        <span>
          <Term name="TM-score" /> {change.tm_score.toFixed(3)}
        </span>
        <span>
          <Term name="Disruption" /> {change.disruption.toFixed(3)}{" "}
          {byTrack.length > 0 && <span className="muted">(by track: {byTrack.join(", ")})</span>}
        </span>
        <span className="muted">
          The thin trace is the original.
          {marks.length > 0 &&
            ` Marked: ${marks.length > NAMED_MARKS ? `${marks.length} residues` : marks.join(", ")}.`}
        </span>
      </p>
      <details>
        <summary>The features that changed most</summary>
        <Movements title="Gained" rows={change.gained} />
        <Movements title="Lost" rows={change.lost} />
      </details>
    </div>
  );
}
