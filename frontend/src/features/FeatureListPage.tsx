import type { Category, Track } from "../api/client";
import { useAtlases } from "../atlas/queries";
import { useView } from "../browser/view";
import { Filter } from "../components/Filter";
import { Pager, useOffset } from "../components/Pager";
import { Placeholder } from "../components/Placeholder";
import { SearchBox } from "../components/SearchBox";
import { FeatureMap } from "./FeatureMap";
import { FeatureTable } from "./FeatureTable";
import { useConcepts, useFeatures, type Facets, type Sort } from "./queries";
import { AlsoFound } from "./SearchResults";

const RESIDUE_CATEGORIES: Category[] = [
  "domain or motif",
  "secondary structure",
  "burial",
  "contact",
  "functional site",
  "disulfide",
  "chemical",
  "positional",
];
const PAIR_CATEGORIES: Category[] = [
  "long-range tertiary",
  "beta-sheet pairing",
  "helix packing",
  "local/turn",
  "mixed/other",
];
const SCORES = { "0.5": "50% or more", "0.7": "70% or more", "0.9": "90% or more" };
const FREQUENCIES = {
  "-0.001": "under 0.1%",
  "0.001-0.01": "0.1% to 1%",
  "0.01-0.1": "1% to 10%",
  "0.1-": "10% or more",
};
const SORTS: Record<Sort, string> = {
  score: "score",
  frequency: "frequency",
  max: "overall max",
  proteins: "proteins",
  edges: "edges",
  id: "id",
};

const numeric = (text?: string) => (text ? Number(text) : undefined);

export function FeatureListPage() {
  const view = useView();
  const taps = Object.keys(useAtlases().current?.manifest.dictionaries ?? {}).map((tap) => tap.split("."));
  const q = view.get("q")?.trim() ?? "";
  const track = view.get("track") as Track | undefined;
  const [rarest, commonest] = view.get("frequency")?.split("-") ?? [];
  const concepts = (useConcepts().data?.items ?? []).filter((one) => !track || one.track === track);
  const categories = [
    ...(track === "pair" ? [] : RESIDUE_CATEGORIES),
    ...(track && track !== "pair" ? [] : PAIR_CATEGORIES),
  ];
  const facets: Facets = {
    q,
    track,
    block: numeric(view.get("block")),
    category: view.get("category") as Category | undefined,
    concept: view.get("concept"),
    min_score: numeric(view.get("score")),
    min_frequency: numeric(rarest),
    max_frequency: numeric(commonest),
  };
  const { data, error, isPlaceholderData } = useFeatures({
    ...facets,
    sort: view.get("sort") as Sort | undefined,
    offset: useOffset(),
  });
  const mapped = view.get("map") !== undefined;
  return (
    <div className="narrow">
      <title>Features · foldlens</title>
      <h1>Features</h1>
      <p className="lead">
        The patterns that the model has learned, each named for where it fires.{" "}
        {q ? <AlsoFound noun="protein" q={q} /> : !view.get("sort") && "Domains and sites come first."}
      </p>
      <div className="controls">
        <SearchBox
          label="Search features"
          placeholder="A domain, site, piece of structure or id: zinc, P-loop, β-sheet"
        />
        <Filter name="Track" options={taps.map((tap) => tap[0])} />
        <Filter name="Block" options={taps.map((tap) => tap[1])} />
        <Filter name="Category" options={categories} />
        <Filter name="Concept" options={concepts.map(({ name }) => name)} />
        <Filter name="Score" options={SCORES} />
        <Filter name="Frequency" options={FREQUENCIES} />
        <Filter name="Sort" options={SORTS} none={q ? "best match" : "domains and sites first"} />
        <button aria-pressed={mapped} onClick={() => view.set({ map: mapped ? undefined : "on" })}>
          Map by similarity
        </button>
      </div>
      {mapped && <FeatureMap facets={facets} />}
      {!data ? (
        <Placeholder error={error} what="features" />
      ) : data.total === 0 ? (
        <p className="state">No feature matches. Try fewer words, or fewer filters.</p>
      ) : (
        <div className="results" aria-busy={isPlaceholderData}>
          <FeatureTable features={data.items} />
          <Pager total={data.total} noun="feature" stale={isPlaceholderData}>
            <span className="muted">
              Labels are measured unless marked. Download them all:{" "}
              <a href={view.to("/api/export/features.csv")}>CSV</a>,{" "}
              <a href={view.to("/api/export/features.parquet")}>Parquet</a>
            </span>
          </Pager>
        </div>
      )}
    </div>
  );
}
