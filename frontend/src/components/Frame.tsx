import { Link, NavLink, Outlet, useNavigate } from "react-router";

import { useAtlases } from "../api/hooks";
import { count } from "../format";
import { useView } from "../view";

export function Frame() {
  const { to } = useView();
  const navigate = useNavigate();
  const { all, current } = useAtlases();
  const model = current?.manifest.provenance.model;
  return (
    <>
      <header>
        <Link className="brand" to={to("/")}>
          foldlens
        </Link>
        <nav>
          <NavLink to={to("/features")}>Features</NavLink>
          <NavLink to={to("/circuit")}>Circuit</NavLink>
          <NavLink to={to("/annotate")}>Annotate</NavLink>
        </nav>
        {all.length > 1 && (
          <select
            aria-label="Atlas"
            value={current?.name}
            onChange={(event) => navigate(`/features?${new URLSearchParams({ atlas: event.target.value })}`)}
          >
            {all.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        {current && model && (
          <span className="muted" title={`Revision ${model.revision}`}>
            Model <b>{model.name}</b> · {count(current.manifest.corpus.proteins, "protein")}
          </span>
        )}
      </header>
      <main>
        <Outlet />
      </main>
    </>
  );
}
