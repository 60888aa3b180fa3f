import { Link } from "react-router";

import { useView } from "../browser/view";
import { Pager } from "../components/Pager";
import { Placeholder } from "../components/Placeholder";
import { SearchBox } from "../components/SearchBox";
import { ProteinTable } from "./ProteinTable";
import { useProteins } from "./queries";

export function ProteinListPage() {
  const view = useView();
  const { data, error } = useProteins(view.get("q") ?? "", Number(view.get("offset") ?? 0));
  return (
    <div className="narrow">
      <title>Proteins · foldlens</title>
      <h1>Proteins</h1>
      <div className="controls">
        <SearchBox label="Search proteins" placeholder="Search names and ids" />
      </div>
      {!data ? (
        <Placeholder error={error} what="proteins" />
      ) : data.total === 0 ? (
        <p className="state">
          No protein of this atlas matches. You can <Link to={view.to("/annotate")}>annotate any other</Link>.
        </p>
      ) : (
        <>
          <ProteinTable proteins={data.items} />
          <Pager total={data.total} noun="protein" />
        </>
      )}
    </div>
  );
}
