import { Link } from "react-router";

import { withoutId } from "../format";
import { useView } from "../view";

export function ProteinLink({ id, name = "" }: { id: string; name?: string }) {
  return (
    <>
      <Link to={useView().to(`/proteins/${id}`)}>{id}</Link> {withoutId(id, name)}
    </>
  );
}
