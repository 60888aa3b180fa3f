import { Link, useParams } from "react-router";

import { isNotFound } from "../api/client";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { Placeholder } from "../components/Placeholder";
import { AnnotationView } from "./AnnotationView";
import { JobStatus } from "./JobStatus";
import { unfinished, useJob, useJobsAtlas } from "./queries";
import { useSubmitAgain } from "./submissions";

function SubmitAgain({ id }: { id: string }) {
  const again = useSubmitAgain(id);
  return (
    <>
      <p>
        <button disabled={again.isPending} onClick={() => again.mutate()}>
          Change it and submit again
        </button>
      </p>
      <Alert error={again.error} />
    </>
  );
}

export function SubmissionPage() {
  const { id = "" } = useParams();
  const view = useView();
  const { data, error } = useJob("submissions", id);
  useJobsAtlas(data);
  if (isNotFound(error)) {
    return (
      <p className="state" role="alert">
        {data
          ? "This submission was deleted, and its experiments with it."
          : "There is no submission at this address. It may have been deleted."}{" "}
        <Link to={view.to("/annotate")}>Annotate a protein</Link>.
      </p>
    );
  }
  if (!data) return <Placeholder error={error} what="the submission" />;
  if (data.result) return <AnnotationView id={id} annotation={data.result} />;
  return (
    <div className="state">
      <title>Submission · foldlens</title>
      <JobStatus job={data} error={error} />
      {unfinished(data) ? (
        <p>The first fold also downloads and loads the model. You can leave and return to this address.</p>
      ) : (
        <SubmitAgain id={id} />
      )}
    </div>
  );
}
