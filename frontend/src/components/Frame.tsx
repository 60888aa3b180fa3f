import { useEffect } from "react";
import { Link, NavLink, Outlet, useLocation, useNavigate, useNavigationType } from "react-router";

import { useAtlases } from "../atlas/queries";
import { useView } from "../browser/view";
import { count } from "../format";
import icon from "../icon.svg";
import { TokenForm } from "./TokenForm";
import "./frame.css";

const IN_THE_ATLAS = {
  Search: "/search",
  Proteins: "/proteins",
  Features: "/features",
  Circuit: "/circuit",
  Evidence: "/evidence",
};
const OF_YOUR_OWN = { Annotate: "/annotate", Compare: "/compare", Submissions: "/submissions" };

function Links({ pages }: { pages: Record<string, string> }) {
  const { to } = useView();
  return (
    <div>
      {Object.entries(pages).map(([name, path]) => (
        <NavLink key={path} to={to(path)}>
          {name}
        </NavLink>
      ))}
    </div>
  );
}

/** Which model every page speaks of, and the choice of another where the server has several atlases. */
function OpenAtlas() {
  const navigate = useNavigate();
  const { all, current } = useAtlases();
  const model = current?.manifest.provenance.model;
  return (
    <div className="open-atlas">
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
        <span title={`Revision ${model.revision}`}>
          Model <b>{model.name}</b> · {count(current.manifest.corpus.proteins, "protein")}
        </span>
      )}
    </div>
  );
}

export function Frame() {
  const { to } = useView();
  const { pathname } = useLocation();
  const navigation = useNavigationType();
  // eslint-disable-next-line react-hooks/exhaustive-deps -- A new page starts at its top; a change within one stays put.
  useEffect(() => void (navigation !== "POP" && scrollTo(0, 0)), [pathname]);
  return (
    <>
      <header className="masthead">
        <a className="skip" href="#page">
          Skip to the page
        </a>
        <Link className="brand" to={to("/")}>
          <img src={icon} alt="" width={24} height={24} />
          foldlens
        </Link>
        <nav aria-label="Pages">
          <Links pages={IN_THE_ATLAS} />
          <Links pages={OF_YOUR_OWN} />
        </nav>
        <OpenAtlas />
      </header>
      <main id="page" tabIndex={-1}>
        <TokenForm />
        <Outlet />
      </main>
    </>
  );
}
