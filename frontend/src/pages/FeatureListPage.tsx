import { useState } from "react";
import { Link, useLocation, useNavigationType } from "react-router";

import type { Category, Track } from "../api/client";
import { PAGE_SIZE, useAtlases, useConcepts, useFeatures } from "../api/hooks";
import { FeatureLink } from "../components/FeatureLink";
import { Filter } from "../components/Filter";
import { Pending } from "../components/Pending";
import { Term } from "../components/Term";
import { count, number, percent } from "../format";
import { useView } from "../view";

const RESIDUE_CATEGORIES: Category[] = ["secondary structure", "burial", "contact", "functional site", "disulfide", "chemical", "positional"];
const PAIR_CATEGORIES: Category[] = ["long-range tertiary", "beta-sheet pairing", "helix packing", "local/turn", "mixed/other"];

function SearchBox() {
  const view = useView();
  // The URL follows typing a moment late, so the box keeps its own text, and rereads the URL on any other navigation.
  const [text, setText] = useState(view.get("q") ?? "");
  const [{ key }, navigation] = [useLocation(), useNavigationType()];
  const [seen, setSeen] = useState(key);
  if (key !== seen) {
    setSeen(key);
    if (navigation !== "REPLACE") setText(view.get("q") ?? "");
  }
  return (
    <input
      type="search"
      aria-label="Search features"
      placeholder="Search labels, concepts and ids: disulfide, buried, antiparallel"
      maxLength={200}
      value={text}
      onChange={({ target }) => {
        setText(target.value);
        view.set({ q: target.value, offset: undefined }, true);
      }}
    />
  );
}

export function FeatureListPage() {
  const view = useView();
  const manifest = useAtlases().current?.manifest;
  const taps = Object.keys(manifest?.dictionaries ?? {}).map((tap) => tap.split("."));
  const [block, offset] = [view.get("block"), Number(view.get("offset") ?? 0)];
  const [track, category, concept] = [view.get("track") as Track | undefined, view.get("category"), view.get("concept")];
  const concepts = (useConcepts().data?.items ?? []).filter((one) => !track || one.track === track);
  const categories = [...(track === "pair" ? [] : RESIDUE_CATEGORIES), ...(track && track !== "pair" ? [] : PAIR_CATEGORIES)];
  const { data, error } = useFeatures({
    q: view.get("q") ?? "",
    track,
    category: category as Category | undefined,
    concept,
    block: block === undefined ? undefined : Number(block),
    offset,
  });
  const turn = (by: number) => view.set({ offset: String(Math.max(0, offset + by)) });
  return (
    <div className="narrow">
      <title>Features · foldlens</title>
      <h1>Features</h1>
      <p className="muted">
        What a folding trunk computes, split into sparse features of residues and of residue pairs. Open one to see it
        on structures, or <Link to={view.to("/annotate")}>annotate your own sequence</Link>.
        {manifest?.provenance.model.architecture === "sapling" &&
          " This atlas is of Sapling, a small model built from ESMFold's blocks. Its features say nothing of ESMFold's."}
      </p>
      <div className="controls">
        <SearchBox />
        <Filter name="Track" options={taps.map((tap) => tap[0])} />
        <Filter name="Block" options={taps.map((tap) => tap[1])} />
        <Filter name="Category" options={categories} />
        <Filter name="Concept" options={concepts.map(({ name }) => name)} />
      </div>
      {!data ? (
        <Pending error={error} what="features" />
      ) : data.total === 0 ? (
        <p className="state">No feature matches. Try fewer words, or fewer filters.</p>
      ) : (
        <>
          <table>
            <thead>
              <tr>
                <th><Term name="Feature" /></th>
                <th><Term name="Label" /></th>
                {(["Score", "Max", "Frequency", "Proteins", "Edges"] as const).map((name) => (
                  <th key={name} className="number"><Term name={name} /></th>
                ))}
              </tr>
            </thead>
            <tbody>
              {data.items.map((feature) => (
                <tr key={feature.id}>
                  <td><FeatureLink id={feature.id} /></td>
                  <td className={feature.label === "unexplained" ? "muted" : undefined}>
                    {feature.label} {feature.label_origin !== "measured" && <span className="tag">{feature.label_origin}</span>}
                  </td>
                  <td className="number">{feature.label_score !== null && percent(feature.label_score)}</td>
                  <td className="number">{number(feature.max)}</td>
                  <td className="number">{percent(feature.frequency)}</td>
                  <td className="number">{feature.proteins}</td>
                  <td className="number">{feature.edges || ""}</td>
                </tr>
              ))}
            </tbody>
          </table>
          <div className="controls">
            <button disabled={offset === 0} onClick={() => turn(-PAGE_SIZE)}>Previous</button>
            <button disabled={offset + PAGE_SIZE >= data.total} onClick={() => turn(PAGE_SIZE)}>Next</button>
            <span className="muted">
              {offset + 1} to {offset + data.items.length} of {count(data.total, "feature")}
            </span>
            <span className="muted">
              Labels are measured unless marked. Download them all: <a href={view.to("/api/export/features.csv")}>CSV</a>,{" "}
              <a href={view.to("/api/export/features.parquet")}>Parquet</a>
            </span>
          </div>
        </>
      )}
    </div>
  );
}
