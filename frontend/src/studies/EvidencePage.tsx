import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { FigurePlot, Key } from "./FigurePlot";
import { useStudies } from "./queries";
import "./studies.css";

/** Why a figure has no rows, or why some of its rows are left out. */
function Missing({ reasons, whole }: { reasons: string[]; whole: boolean }) {
  return (
    (whole || reasons.length > 0) && (
      <div className="notice">
        <b>{whole ? "No result." : "Left out:"}</b>
        {reasons.length > 0 && (
          <ul>
            {reasons.map((reason) => (
              <li key={reason}>{reason}</li>
            ))}
          </ul>
        )}
      </div>
    )
  );
}

function Study({ study: { name, title, model, figures, rows } }: { study: Schemas["Study"] }) {
  return (
    <article>
      <h2>{title}</h2>
      {figures.length === 0 && (
        <p className="state">
          This study has not been run on this atlas. <code>foldlens study ATLAS {name}</code> runs it.
        </p>
      )}
      {figures.map((figure) => {
        const own = rows.filter((row) => row.figure === figure.name);
        return (
          <section key={figure.name} aria-label={figure.title}>
            <h3>{figure.title}</h3>
            <p className="muted">
              {figure.note} {own.length > 0 && figure.data && `On ${figure.data}.`}
            </p>
            {own.length > 0 && (
              <div className="scroll" tabIndex={0}>
                <FigurePlot figure={figure} rows={own} model={model} />
              </div>
            )}
            <Missing reasons={figure.missing} whole={own.length === 0} />
          </section>
        );
      })}
    </article>
  );
}

export function EvidencePage() {
  const view = useView();
  const { data, error } = useStudies();
  if (!data) return <Placeholder error={error} what="the studies" />;
  const chosen =
    data.items.find(({ name }) => name === view.get("study")) ??
    data.items.find(({ rows }) => rows.length) ??
    data.items[0];
  return (
    <div className="evidence">
      <title>Evidence · foldlens</title>
      <h1>Evidence</h1>
      <p className="muted">
        <Key kind="ours" /> is measured here, on <b>{data.model.name}</b>, with a 95% interval from resampling homology
        clusters unless its note says otherwise. <Key kind="paper" /> is what the paper{" "}
        <cite>Structure, Not Sequence</cite> reports for <b>ESMFold</b>, on its own data. A dashed line marks no effect.{" "}
        {data.model.architecture === "sapling" &&
          "Sapling is a small model of its own: agreement here does not confirm the paper, and disagreement does not refute it."}
      </p>
      <div className="studies">
        <nav aria-label="Studies">
          {data.items.map(({ name, title, rows }) => (
            <Link key={name} to={view.to("/evidence", { study: name })} aria-current={name === chosen?.name && "page"}>
              {title}
              {rows.length === 0 && (
                <>
                  {" "}
                  <span className="tag">no data</span>
                </>
              )}
            </Link>
          ))}
        </nav>
        {chosen && <Study study={chosen} />}
      </div>
    </div>
  );
}
