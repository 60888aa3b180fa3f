import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { count } from "../format";
import type { Progress } from "./kinds";
import { unfinished, useCancel } from "./queries";

function waiting({ ahead, workers }: Progress) {
  if (workers === 0) return "No worker is running yet. This job will wait for one";
  return ahead ? `Waiting behind ${count(ahead, "job")}` : "Next in the queue";
}

function Running({ job }: { job: Progress }) {
  const cancel = useCancel(job.id);
  const seconds = Math.ceil(job.seconds_left ?? 0);
  return (
    <p className="controls job" role="status">
      <progress aria-label="Progress" value={job.progress || undefined} />
      {job.status === "queued" ? waiting(job) : job.stage || "Starting"}…
      {seconds > 0 && ` about ${seconds > 90 ? `${Math.round(seconds / 60)} min` : `${seconds} s`} left`}
      <WriteButton disabled={cancel.isPending} onClick={() => cancel.mutate()}>
        Cancel
      </WriteButton>
    </p>
  );
}

/** A job that has no result to show: why not, and how long it will be. */
export function JobStatus({ job, error }: { job?: Progress; error: Error | null }) {
  const cause = error?.message ?? job?.error;
  return (
    <>
      {job && unfinished(job) && <Running job={job} />}
      <Alert error={cause} />
      {job?.status === "cancelled" && <p className="muted">Cancelled.</p>}
    </>
  );
}
