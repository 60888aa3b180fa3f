import { Link } from "react-router";

import { useView } from "../browser/view";
import { SearchBox } from "../components/SearchBox";
import { SearchResults } from "./SearchResults";
import "./features.css";

const EXAMPLES = {
  "A domain or a site": ["zinc", "P-loop", "EF hand", "disulphide"],
  "A piece of structure": ["β-sheet", "hairpin", "helix start", "buried"],
  "A protein or an organism": ["kinase", "human", "E. coli"],
};

function Examples() {
  const { to } = useView();
  return (
    <dl className="search-examples">
      {Object.entries(EXAMPLES).map(([kind, queries]) => (
        <div key={kind}>
          <dt className="muted">{kind}</dt>
          <dd>
            {queries.map((q) => (
              <Link key={q} className="button" to={to("/search", { q })}>
                {q}
              </Link>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function SearchPage() {
  const q = useView().get("q")?.trim();
  return (
    <div className="search-page">
      <title>{`${q ? `${q} · ` : ""}Search · foldlens`}</title>
      <h1>Search</h1>
      <div className="controls">
        <SearchBox
          label="Search proteins and features"
          placeholder="A protein, gene, organism, accession, domain or site"
          autoFocus={!q}
        />
      </div>
      {q ? <SearchResults q={q} /> : <Examples />}
    </div>
  );
}
