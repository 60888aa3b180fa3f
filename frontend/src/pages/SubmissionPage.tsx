import { useEffect } from "react";
import { Link, useParams } from "react-router";

import { useAtlases, useSubmission } from "../api/hooks";
import { AnnotationView } from "../components/AnnotationView";
import { Pending } from "../components/Pending";
import { useView } from "../view";

export function SubmissionPage() {
  const { id = "" } = useParams();
  const view = useView();
  const { all, current } = useAtlases();
  const { data, error } = useSubmission(id);
  // A result's feature ids mean something only in the atlas that it came from.
  const elsewhere = data && current && data.atlas !== current.key ? data.atlas : undefined;
  useEffect(() => {
    if (elsewhere && all.length) view.set({ atlas: elsewhere }, true);
  });
  if (!data) return <Pending error={error} what="the submission" />;
  if (data.result) return <AnnotationView id={id} annotation={data.result} />;
  if (data.status === "queued" || data.status === "running") {
    return (
      <div className="state" role="status">
        <p>{data.status === "queued" ? "Waiting for the worker" : data.stage || "Starting"}…</p>
        <progress aria-label="Progress" value={data.progress || undefined} />
        <p>{error?.message ?? "The first fold also downloads and loads the model. You can leave and return to this address."}</p>
      </div>
    );
  }
  return (
    <div className="state">
      <p className="error" role="alert">{data.error ?? "This submission was cancelled."}</p>
      <Link to={view.to("/annotate")}>Submit again</Link>
    </div>
  );
}
