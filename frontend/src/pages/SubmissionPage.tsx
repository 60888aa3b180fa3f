import { useEffect } from "react";
import { Link, useParams } from "react-router";

import { useAtlases } from "../api/hooks";
import { unfinished, useJob } from "../api/jobs";
import { AnnotationView } from "../protein/AnnotationView";
import { JobStatus } from "../components/JobStatus";
import { Pending } from "../components/Pending";
import { useView } from "../view";
import { isNotFound } from "../api/client";

export function SubmissionPage() {
  const { id = "" } = useParams();
  const view = useView();
  const { all, current } = useAtlases();
  const { data, error } = useJob("submissions", id);
  // A result's feature ids mean something only in the atlas that it came from.
  const elsewhere = data && current && data.atlas !== current.key ? data.atlas : undefined;
  useEffect(() => {
    if (elsewhere && all.length) view.set({ atlas: elsewhere }, true);
  });
  if (isNotFound(error)) {
    return (
      <p className="state" role="alert">
        {data ? "This submission was deleted, and its experiments with it." : "There is no submission at this address. It may have been deleted."}{" "}
        <Link to={view.to("/annotate")}>Annotate a protein</Link>.
      </p>
    );
  }
  if (!data) return <Pending error={error} what="the submission" />;
  if (data.result) return <AnnotationView id={id} annotation={data.result} />;
  return (
    <div className="state">
      <JobStatus job={data} error={error} />
      {unfinished(data) ? (
        <p>The first fold also downloads and loads the model. You can leave and return to this address.</p>
      ) : (
        <Link to={view.to("/annotate")}>Submit again</Link>
      )}
    </div>
  );
}
