import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { count } from "../format";
import type { Progress } from "./kinds";
import { unfinished, useJobAction } from "./queries";

function waiting({ ahead, workers }: Progress) {
  if (workers === 0) return "No worker is running yet. This job will wait for one";
  return ahead ? `Waiting behind ${count(ahead, "job")}` : "Next in the queue";
}

function Running({ job }: { job: Progress }) {
  const cancel = useJobAction("cancel", job.id);
  const seconds = Math.ceil(job.seconds_left ?? 0);
  return (
    <p className="controls job" role="status">
      <progress aria-label="Progress" value={job.progress || undefined} />
      {job.status === "queued" ? waiting(job) : job.stage || "Starting"}…
      {seconds > 0 && ` about ${seconds > 90 ? `${Math.round(seconds / 60)} min` : `${seconds} s`} left`}
      <WriteButton type="button" disabled={cancel.isPending} onClick={() => cancel.mutate()}>
        Cancel
      </WriteButton>
      {cancel.error && <span className="error">{cancel.error.message}</span>}
    </p>
  );
}

function Stopped({ job }: { job: Progress }) {
  const restart = useJobAction("restart", job.id);
  return (
    <p className="controls job">
      {job.status === "cancelled" && <span className="muted">Cancelled.</span>}
      <WriteButton type="button" disabled={restart.isPending} onClick={() => restart.mutate()}>
        Run again
      </WriteButton>
      {restart.error && <span className="error">{restart.error.message}</span>}
    </p>
  );
}

/** A job that has no result to show: how long it will be, or why it stopped and the way to run it again. */
export function JobStatus({ job, error }: { job?: Progress; error: Error | null }) {
  return (
    <>
      {job && unfinished(job) && <Running job={job} />}
      <Alert error={error ?? job?.error} />
      {job && !unfinished(job) && job.status !== "done" && <Stopped job={job} />}
    </>
  );
}
