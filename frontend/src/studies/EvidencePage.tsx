import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import type { PaperBlocks } from "./blocks";
import { FigureDownload } from "./FigureDownload";
import { FigurePlot, type FigureProps } from "./FigurePlot";
import { Key } from "./Marks";
import { PAPER, PAPER_IN_FULL } from "./paper";
import { useStudies } from "./queries";
import { Claims, Verdict, VerdictRule } from "./Verdicts";
import "./studies.css";

type Study = Schemas["JudgedStudy"];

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

function FigureSection({ study, ...props }: FigureProps & { study: string }) {
  const { figure, rows } = props;
  const isMeasured = rows.length > 0;
  return (
    <section aria-label={figure.title}>
      <div className="figure-head">
        <h3>{figure.title}</h3>
        {isMeasured && <FigureDownload study={study} {...props} />}
      </div>
      <p className="muted">
        {figure.note} {isMeasured && figure.data && `On ${figure.data}.`}
      </p>
      {isMeasured && (
        <div className="scroll" tabIndex={0}>
          <FigurePlot {...props} />
        </div>
      )}
      <Missing reasons={figure.missing} whole={!isMeasured} />
    </section>
  );
}

function describeBlocks(model: string, blocks: PaperBlocks) {
  const ours = Object.keys(blocks).join(", ");
  const theirs = Object.values(blocks).join(", ");
  const studied = "The paper studied blocks 0, 12, 24, 36 and 47 of ESMFold's 48";
  return ours === theirs
    ? `${studied}.`
    : `${studied}, which are set beside blocks ${ours} of ${model}, in that order.`;
}

function StudyView({ study, blocks }: { study: Study; blocks: PaperBlocks }) {
  const { name, title, model, figures, rows, verdict, section } = study;
  return (
    <article>
      <h2>{title}</h2>
      <p>
        What the paper claims, tested on <b>{model}</b>: <Verdict verdict={verdict} />
      </p>
      <Claims study={study} />
      <p className="muted small">
        The claims are from the section “{section}” of <cite>{PAPER_IN_FULL}</cite>. {describeBlocks(model, blocks)}
      </p>
      <VerdictRule />
      {figures.length === 0 ? (
        <p className="state">
          This study has not been run on this atlas. <code>foldlens study ATLAS {name}</code> runs it.
        </p>
      ) : (
        <p className="muted figure-key">
          <Key kind="ours" /> is measured here, on <b>{model}</b>, with a 95% interval from resampling homology clusters
          unless its note says otherwise. <Key kind="paper" /> is what the paper reports for <b>ESMFold</b>, on its own
          data. A dashed line marks no effect.
        </p>
      )}
      {figures.map((figure) => (
        <FigureSection
          key={figure.name}
          study={name}
          figure={figure}
          rows={rows.filter((row) => row.figure === figure.name)}
          model={model}
          blocks={blocks}
        />
      ))}
    </article>
  );
}

function describeTally(studies: Study[]) {
  const tally = (wanted: Study["verdict"]) => studies.filter(({ verdict }) => verdict === wanted).length;
  if (studies.every(({ figures }) => figures.length === 0)) return "None has been run on this atlas yet.";
  return `Its findings hold in ${tally("holds")}, do not hold in ${tally("does not hold")}, and have too little data in ${tally("too little data")}.`;
}

/** On a phone the studies are in a row that scrolls. */
const bringIntoView = (link: HTMLElement | null) => link?.scrollIntoView({ block: "nearest", inline: "center" });

export function EvidencePage() {
  const view = useView();
  const { data, error } = useStudies();
  if (!data) return <Placeholder error={error} what="the studies" />;
  const { items, model, paper_blocks: blocks } = data;
  const chosen =
    items.find(({ name }) => name === view.get("study")) ?? items.find(({ rows }) => rows.length) ?? items[0];
  return (
    <div className="evidence">
      <title>Evidence · foldlens</title>
      <h1>Evidence</h1>
      <p className="lead">
        The paper <cite>{PAPER}</cite> studied ESMFold. These {items.length} studies repeat its tests on{" "}
        <b>{model.name}</b>. {describeTally(items)}{" "}
        {model.architecture === "sapling" &&
          "Sapling is a small model of its own: agreement here does not confirm the paper, and disagreement does not refute it."}
      </p>
      <div className="studies">
        <nav aria-label="Studies">
          {items.map(({ name, title, verdict }) => (
            <Link
              key={name}
              to={view.to("/evidence", { study: name })}
              aria-current={name === chosen?.name && "page"}
              ref={name === chosen?.name ? bringIntoView : undefined}
            >
              {title} <Verdict verdict={verdict} />
            </Link>
          ))}
        </nav>
        {chosen && <StudyView study={chosen} blocks={blocks} />}
      </div>
    </div>
  );
}
