import { useEffect } from "react";
import { Link, NavLink, Outlet, useLocation, useNavigate, useNavigationType } from "react-router";

import { useAtlases } from "../atlas/queries";
import { useView } from "../browser/view";
import { count } from "../format";
import { TokenForm } from "./TokenForm";

export function Frame() {
  const { to } = useView();
  const navigate = useNavigate();
  const { all, current } = useAtlases();
  const model = current?.manifest.provenance.model;
  const { pathname } = useLocation();
  const navigation = useNavigationType();
  // eslint-disable-next-line react-hooks/exhaustive-deps -- A new page starts at its top; a change within one stays put.
  useEffect(() => void (navigation !== "POP" && scrollTo(0, 0)), [pathname]);
  return (
    <>
      <header>
        <Link className="brand" to={to("/")}>
          foldlens
        </Link>
        <nav>
          <NavLink to={to("/features")}>Features</NavLink>
          <NavLink to={to("/proteins")}>Proteins</NavLink>
          <NavLink to={to("/circuit")}>Circuit</NavLink>
          <NavLink to={to("/evidence")}>Evidence</NavLink>
          <NavLink to={to("/annotate")}>Annotate</NavLink>
          <NavLink to={to("/submissions")}>Submissions</NavLink>
        </nav>
        {all.length > 1 && (
          <select
            aria-label="Atlas"
            value={current?.name}
            onChange={(event) => navigate(`/?${new URLSearchParams({ atlas: event.target.value })}`)}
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
        <TokenForm />
        <Outlet />
      </main>
    </>
  );
}
