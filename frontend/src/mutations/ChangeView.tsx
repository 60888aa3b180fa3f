import { useMemo } from "react";

import type { Schemas } from "../api/client";
import { Notes } from "../components/Notes";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { number } from "../format";
import { PaintedProtein } from "../proteins/PaintedProtein";
import { paintShift } from "../proteins/painting";
import { SharedSelection } from "../proteins/selection";

const SHOWN = 6;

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
              <FeatureLink id={id} /> {label}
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

/** A changed fold, coloured by how far it moved, over the trace of the original. */
export function ChangeView({ title, change }: { title: string; change: Schemas["Change"] }) {
  const painting = useMemo(() => paintShift(change), [change]);
  const byTrack = Object.entries(change.disruption_by_track).map(([track, share]) => `${track} ${share.toFixed(3)}`);
  return (
    <section aria-label="Changed fold">
      <h2>{title}</h2>
      <div role="status">
        <Notes notes={change.notes} className="notice caution" />
      </div>
      <p className="facts">
        <span>
          <Term name="TM-score" /> {change.tm_score.toFixed(3)}
        </span>
        <span>Largest shift {Math.max(...change.shift).toFixed(1)} Å</span>
        <span>
          <Term name="Disruption" /> {change.disruption.toFixed(3)}{" "}
          {byTrack.length > 0 && <span className="muted">(by track: {byTrack.join(", ")})</span>}
        </span>
        <span className="muted">The thin trace is the original.</span>
      </p>
      <div className="split">
        <SharedSelection>
          <PaintedProtein protein={change.changed} painting={painting} />
        </SharedSelection>
        <aside>
          <Movements title="Gained" rows={change.gained} />
          <Movements title="Lost" rows={change.lost} />
        </aside>
      </div>
    </section>
  );
}
