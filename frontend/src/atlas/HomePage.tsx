import { Link, useNavigate } from "react-router";

import type { Schemas } from "../api/client";
import { draft } from "../browser/storage";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { Placeholder } from "../components/Placeholder";
import { SearchBox } from "../components/SearchBox";
import { WriteButton } from "../components/WriteButton";
import { FeatureLink, trackClass } from "../features/FeatureLink";
import { FeatureTable } from "../features/FeatureTable";
import { count, percent, signed } from "../format";
import { useSubmit } from "../jobs/submissions";
import { withoutId } from "../proteins/format";
import { NamedProteins } from "../proteins/NamedProteins";
import { ProteinTable } from "../proteins/ProteinTable";
import { useNamedProteins } from "../proteins/queries";
import { useAtlases, useHighlights, useSearch } from "./queries";
import "./home.css";

function Sketch({ trace }: { trace: number[][] }) {
  const reach = 3 + Math.max(...trace.flat().map(Math.abs));
  return (
    <svg className="sketch" viewBox={`${-reach} ${-0.75 * reach} ${2 * reach} ${1.5 * reach}`} aria-hidden>
      <polyline points={trace.map(([x = 0, y = 0]) => `${0.85 * x},${0.85 * y}`).join(" ")} />
    </svg>
  );
}

function Highlights({ found: { features, proteins, edges } }: { found: Schemas["HighlightsReply"] }) {
  const { to } = useView();
  return (
    <>
      {features.length > 0 && (
        <section aria-label="Features to start with">
          <h2>
            Features{" "}
            <small>
              the best scoring of each kind · <Link to={to("/features")}>all</Link>
            </small>
          </h2>
          <div className="cards">
            {features.slice(0, 8).map(({ id, label, category, label_origin: origin, label_score: score }) => (
              <Link key={id} className="card" to={to(`/features/${id}`)}>
                <span className={trackClass(id)}>{id}</span>
                <b>{label}</b>
                <span className="muted">
                  {category}
                  <br />
                  {origin}
                  {score !== null && `, score ${percent(score)}`}
                </span>
              </Link>
            ))}
          </div>
        </section>
      )}
      <section aria-label="Proteins to start with">
        <h2>
          Proteins{" "}
          <small>
            the most confident folds · <Link to={to("/proteins")}>all</Link>
          </small>
        </h2>
        <div className="cards">
          {proteins.map(({ id, name, length, confidence, trace }) => (
            <Link key={id} className="card" to={to(`/proteins/${id}`)}>
              <Sketch trace={trace} />
              <b>{withoutId(id, name) || id}</b>
              <span className="muted">
                {count(length, "residue")} · confidence {confidence.toFixed(0)}
              </span>
            </Link>
          ))}
        </div>
      </section>
      {edges.length > 0 && (
        <section aria-label="Circuits to start with">
          <h2>
            Circuits{" "}
            <small>
              a heavy edge on each route · <Link to={to("/circuit")}>the whole flow</Link>
            </small>
          </h2>
          <div className="cards">
            {edges.map(({ source, target, source_label: first, target_label: last, weight }) => (
              <div key={source + target} className="card">
                <span>
                  <FeatureLink id={source} /> {first}
                </span>
                <span>
                  → <FeatureLink id={target} /> {last}
                </span>
                <span>
                  <Link to={to(`/edges/${source}/${target}`)}>Weight {signed(weight)}</Link> ·{" "}
                  <Link to={to("/graph", { nodes: `${source},${target}`, chosen: target })}>graph</Link>
                </span>
              </div>
            ))}
          </div>
        </section>
      )}
    </>
  );
}

/** The proteins that the text names, if there are any, and only then the offer to fold it. */
function Offer({ q }: { q: string }) {
  const named = useNamedProteins(q);
  const submit = useSubmit();
  if (!named.data) return <Alert error={named.error} />;
  const short = q.length > 24 ? `${q.slice(0, 24)}…` : q;
  const refusal = <Alert error={submit.variables?.input === q && submit.error} />;
  return named.data.length > 0 ? (
    <NamedProteins text={q} proteins={named.data}>
      <WriteButton disabled={submit.isPending} onClick={() => submit.mutate({ input: q, force_protein: true })}>
        Fold “{short}” as a peptide instead
      </WriteButton>
      {refusal}
    </NamedProteins>
  ) : (
    <div className="controls notice">
      <WriteButton className="primary" disabled={submit.isPending} onClick={() => submit.mutate({ input: q })}>
        Annotate “{short}”
      </WriteButton>
      <span className="muted">as a sequence, or an identifier from UniProt, AlphaFold DB or the PDB</span>
      {refusal}
    </div>
  );
}

function Results({ q }: { q: string }) {
  const { to } = useView();
  const { data, error } = useSearch(q);
  const named = useNamedProteins(q).data ?? [];
  const others = data?.proteins.items.filter(({ id }) => !named.some((protein) => protein.id === id)) ?? [];
  return (
    <>
      <Offer q={q} />
      {!data ? (
        <Placeholder error={error} what="results" />
      ) : (
        <>
          <section aria-label="Features found">
            <h2>
              Features{" "}
              <small>
                {data.features.total ? (
                  <Link to={to("/features", { q })}>all {data.features.total.toLocaleString("en")}</Link>
                ) : (
                  "none matches"
                )}
              </small>
            </h2>
            {data.features.total > 0 && <FeatureTable features={data.features.items} />}
          </section>
          <section aria-label="Proteins found">
            <h2>
              {named.length > 0 ? "Other proteins" : "Proteins"}{" "}
              <small>
                {data.proteins.total ? (
                  <Link to={to("/proteins", { q })}>all {data.proteins.total.toLocaleString("en")}</Link>
                ) : (
                  "none matches"
                )}
              </small>
            </h2>
            {others.length > 0 && <ProteinTable proteins={others} />}
          </section>
        </>
      )}
    </>
  );
}

export function HomePage() {
  const view = useView();
  const navigate = useNavigate();
  const highlights = useHighlights();
  const q = view.get("q")?.trim();
  const model = useAtlases().current?.manifest.provenance.model;
  function annotate(input: string) {
    draft.set({ ...draft.get(), input, file: undefined });
    void navigate(view.to("/annotate"));
  }
  return (
    <div className="narrow home">
      <title>foldlens</title>
      <h1>See what a folding model computes</h1>
      <p className="lead">
        foldlens splits a folding model's states into named features, paints them on structures, and traces how they
        drive one another.{" "}
        {model && (
          <>
            The open model is <b>{model.name}</b>
            {model.architecture === "sapling" &&
              ", a small one built from ESMFold's blocks, whose features say nothing of ESMFold's own"}
            .
          </>
        )}
      </p>
      <div className="controls">
        <SearchBox
          label="Search, or paste a sequence"
          placeholder="Search features and proteins, or paste a sequence: disulfide, hemoglobin, P01112"
          onLong={annotate}
        />
      </div>
      {q ? (
        <Results q={q} />
      ) : highlights.data ? (
        <Highlights found={highlights.data} />
      ) : (
        <Placeholder error={highlights.error} what="the atlas" />
      )}
    </div>
  );
}
