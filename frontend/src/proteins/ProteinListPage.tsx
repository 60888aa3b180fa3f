import { Link } from "react-router";

import { useView } from "../browser/view";
import { Pager, useOffset } from "../components/Pager";
import { Placeholder } from "../components/Placeholder";
import { SearchBox } from "../components/SearchBox";
import { AlsoFound } from "../features/SearchResults";
import { ProteinTable } from "./ProteinTable";
import { useProteins } from "./queries";

export function ProteinListPage() {
  const view = useView();
  const q = view.get("q")?.trim() ?? "";
  const { data, error, isPlaceholderData } = useProteins(q, useOffset());
  return (
    <div className="narrow">
      <title>Proteins · foldlens</title>
      <h1>Proteins</h1>
      <p className="lead">
        Those that this atlas has folded and read, the {q ? "best match" : "most confident"} first.{" "}
        {q && <AlsoFound noun="feature" q={q} />}
      </p>
      <div className="controls">
        <SearchBox label="Search proteins" placeholder="A name, gene, organism or accession" />
      </div>
      {!data ? (
        <Placeholder error={error} what="proteins" />
      ) : data.total === 0 ? (
        <p className="state">
          No protein of this atlas matches. You can <Link to={view.to("/annotate")}>annotate any other</Link>.
        </p>
      ) : (
        <div className="results" aria-busy={isPlaceholderData}>
          <ProteinTable proteins={data.items} />
          <Pager total={data.total} noun="protein" stale={isPlaceholderData} />
        </div>
      )}
    </div>
  );
}
