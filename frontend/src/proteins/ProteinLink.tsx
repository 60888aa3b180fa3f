import { Link } from "react-router";

import type { Changes } from "../browser/address";
import { useView } from "../browser/view";
import { withoutId } from "./format";
import "./proteinLink.css";

interface Props {
  id: string;
  name?: string;
  /** What its page opens on. */
  query?: Changes;
}

export function ProteinLink({ id, name = "", query }: Props) {
  const shown = withoutId(id, name);
  return (
    <Link className="protein-link" to={useView().to(`/proteins/${encodeURIComponent(id)}`, query)}>
      {shown} <span className={shown ? "protein-id" : undefined}>{id}</span>
    </Link>
  );
}
