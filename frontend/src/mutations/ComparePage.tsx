import { useEffect, useEffectEvent } from "react";
import { Link } from "react-router";

import { isNotFound } from "../api/client";
import { useAtlases } from "../atlas/queries";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { Placeholder } from "../components/Placeholder";
import { WriteButton } from "../components/WriteButton";
import { useAtlasExperiments, useStart, type Question } from "../jobs/experiments";
import { JobStatus } from "../jobs/JobStatus";
import { forget } from "../jobs/keptExperiments";
import { unfinished, useJob, useJobsAtlas } from "../jobs/queries";
import { CompareForm } from "./CompareForm";
import { useAskedComparison, useSubmission } from "./comparisons";
import { ComparisonView } from "./ComparisonView";
import "./compare.css";

/** Sends what the address asks for, as soon as it is drawn. */
function Sending({ question }: { question: Question<"comparisons"> }) {
  const { mutate, error, isIdle } = useStart("comparisons");
  const send = useEffectEvent(() => mutate(question));
  // It is idle again when an outage has passed.
  useEffect(() => void (isIdle && send()), [isIdle]);
  if (!error) return <p className="state">Sending the comparison…</p>;
  return <CompareForm refusal={error} onSame={() => mutate(question)} />;
}

function ComparisonJob({ id, canAskAgain }: { id: string; canAskAgain: boolean }) {
  const view = useView();
  const { data: job, error } = useJob("comparisons", id);
  useJobsAtlas(job);
  // With the job's id in it, the address opens for a colleague with no more folding, and with no token.
  const isUnnamed = job !== undefined && !error && view.get("comparisons") !== id;
  const name = useEffectEvent(() => view.set({ comparisons: id }, true));
  useEffect(() => void (isUnnamed && name()), [isUnnamed]);

  function askAgain() {
    forget(id);
    view.set({ comparisons: undefined }, true);
  }
  if (isNotFound(error)) {
    return (
      <p className="state" role="alert">
        This comparison is no longer on the server.{" "}
        {canAskAgain ? (
          <WriteButton onClick={askAgain}>Compare them again</WriteButton>
        ) : (
          <Link to={view.to("/compare")}>Compare two proteins</Link>
        )}
      </p>
    );
  }
  if (!job) return <Placeholder error={error} what="the comparison" />;
  if (job.result) return <ComparisonView id={id} comparison={job.result} />;
  return (
    <div className="state">
      <title>Compare · foldlens</title>
      <JobStatus job={job} error={error} />
      <p>
        {unfinished(job) ? (
          "Both are being folded. You can leave and return to this address."
        ) : (
          <Link to={view.to("/compare")}>Compare two others</Link>
        )}
      </p>
    </div>
  );
}

export function ComparePage() {
  const view = useView();
  const submission = useSubmission();
  const asked = useAskedComparison();
  const { all } = useAtlases();
  const earlier = useAtlasExperiments().find(
    ({ kind, title, protein, parent }) =>
      kind === "comparisons" &&
      title === asked?.title &&
      protein === asked.scope.protein &&
      parent === asked.scope.parent,
  );
  const id = view.get("comparisons") ?? earlier?.id;
  if (id) return <ComparisonJob key={id} id={id} canAskAgain={asked !== undefined} />;
  if (isNotFound(submission.error)) return <Alert error="This submission was deleted, and its experiments with it." />;
  if (submission.isLoading || submission.error) return <Placeholder error={submission.error} what="the submission" />;
  if (!asked) return <CompareForm key={view.get("a")} />;
  // A comparison is kept under its atlas's name, so none is sent before that is known.
  if (all.length === 0) return <Placeholder error={null} what="the atlas" />;
  return <Sending key={asked.page} question={asked} />;
}
