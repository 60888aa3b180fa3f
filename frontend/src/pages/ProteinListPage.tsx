import { Link } from "react-router";

import { useProteins } from "../api/hooks";
import { Pager } from "../components/Pager";
import { Pending } from "../components/Pending";
import { SearchBox } from "../components/SearchBox";
import { ProteinTable } from "../protein/ProteinTable";
import { useView } from "../view";

export function ProteinListPage() {
  const view = useView();
  const { data, error } = useProteins(view.get("q") ?? "", Number(view.get("offset") ?? 0));
  return (
    <div className="narrow">
      <title>Proteins · foldlens</title>
      <h1>Proteins</h1>
      <div className="controls"><SearchBox label="Search proteins" placeholder="Search names and ids" /></div>
      {!data ? (
        <Pending error={error} what="proteins" />
      ) : data.total === 0 ? (
        <p className="state">No protein of this atlas matches. You can <Link to={view.to("/annotate")}>annotate any other</Link>.</p>
      ) : (
        <>
          <ProteinTable proteins={data.items} />
          <Pager total={data.total} noun="protein" />
        </>
      )}
    </div>
  );
}
