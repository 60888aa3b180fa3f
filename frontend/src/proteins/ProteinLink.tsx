import { Link } from "react-router";

import { useView } from "../browser/view";
import { withoutId } from "./format";

export function ProteinLink({ id, name = "" }: { id: string; name?: string }) {
  return (
    <>
      <Link to={useView().to(`/proteins/${id}`)}>{id}</Link> {withoutId(id, name)}
    </>
  );
}
