import { useState, type ReactNode } from "react";

import type { Schemas, Track } from "../api/client";
import { useView } from "../browser/view";
import { FeatureLink, trackClass } from "../features/FeatureLink";
import { count, probability } from "../format";
import { spotName } from "../proteins/format";
import { fromZero, labelledFirst, useChosenDifference, type Compared, type Side } from "./comparisons";

const LISTS: Record<Track | "contacts", string> = {
  single: "Residue features",
  pair: "Pair features",
  lm: "Language model",
  contacts: "Contacts",
};
const FIRST_SHOWN = 5;
const NAMED_SITES = 3;

function Rows({ side, rows }: { side: Side; rows: ReactNode[] }) {
  const [all, setAll] = useState(false);
  return (
    <>
      <h3>Only in {side.name}</h3>
      {rows.length === 0 ? <p className="muted">None.</p> : <ul>{all ? rows : rows.slice(0, FIRST_SHOWN)}</ul>}
      {rows.length > FIRST_SHOWN && (
        <button className="more" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show ${rows.length - FIRST_SHOWN} more`}
        </button>
      )}
    </>
  );
}

/** The features and contacts that one side has at aligned sites, and the other lacks. Choosing one paints it on both. */
export function DifferenceList({ comparison, sides: [first, second] }: Omit<Compared, "parent">) {
  const view = useView();
  const chosen = useChosenDifference(comparison);
  const names = (Object.keys(LISTS) as (keyof typeof LISTS)[]).filter(
    (name) => name === "contacts" || name in comparison.tracks,
  );
  const list = names.find((name) => name === view.get("list")) ?? names[0] ?? "contacts";

  function featureRow(change: Schemas["SiteChange"], { protein }: Side, sites: number[][]) {
    const isChosen = change.id === chosen.feature?.id;
    const named = sites.slice(0, NAMED_SITES).map((site) => spotName(protein.sequence, fromZero(site)));
    return (
      <li key={change.id}>
        <button
          aria-pressed={isChosen}
          onClick={() => view.set({ feature: isChosen ? undefined : change.id, contact: undefined }, true)}
        >
          {change.label}
          <small>
            {named.join(", ")}
            {change.count > named.length && `, of ${count(change.count, "site")}`} ·{" "}
            <span className={trackClass(change.id)}>{change.id}</span>
          </small>
        </button>
      </li>
    );
  }
  function contactRow(change: Schemas["ContactChange"], { protein }: Side, site: number[]) {
    const name = change.site.join("-");
    const isChosen = change === chosen.contact;
    return (
      <li key={name}>
        <button
          aria-pressed={isChosen}
          onClick={() => view.set({ contact: isChosen ? undefined : name, feature: undefined }, true)}
        >
          {spotName(protein.sequence, fromZero(site))}
          <small>
            Probability {probability(change.before)} in {first.name}, {probability(change.after)} in {second.name}
          </small>
        </button>
      </li>
    );
  }
  const lost =
    list === "contacts"
      ? comparison.contacts_lost.map((change) => contactRow(change, first, change.site))
      : labelledFirst(comparison.tracks[list]?.lost).map((change) => featureRow(change, first, change.sites));
  const gained =
    list === "contacts"
      ? comparison.contacts_gained.map((change) => contactRow(change, second, change.changed_site))
      : labelledFirst(comparison.tracks[list]?.gained).map((change) =>
          featureRow(change, second, change.changed_sites),
        );
  return (
    <section aria-label="What differs" className="differences">
      <h2>
        What differs <small>choose one to see it on both</small>
      </h2>
      <div className="controls">
        {names.map((name) => (
          <button key={name} aria-pressed={name === list} onClick={() => view.set({ list: name }, true)}>
            {LISTS[name]}
          </button>
        ))}
      </div>
      <div className="scroll" key={list}>
        <Rows side={first} rows={lost} />
        <Rows side={second} rows={gained} />
      </div>
      {chosen.feature && (
        <p className="small">
          See <FeatureLink id={chosen.feature.id} /> across the atlas.
        </p>
      )}
    </section>
  );
}
