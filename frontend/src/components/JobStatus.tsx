import { unfinished, useCancel, type JobState } from "../api/jobs";

function Running({ job }: { job: JobState }) {
  const cancel = useCancel(job.id);
  const seconds = Math.ceil(job.seconds_left ?? 0);
  return (
    <p className="controls job" role="status">
      <progress aria-label="Progress" value={job.progress || undefined} />
      {job.status === "queued" ? "Waiting for the worker" : job.stage || "Starting"}…
      {seconds > 0 && ` about ${seconds > 90 ? `${Math.round(seconds / 60)} min` : `${seconds} s`} left`}
      <button disabled={cancel.isPending} onClick={() => cancel.mutate()}>Cancel</button>
    </p>
  );
}

/** A job that has no result to show: why not, and how long it will be. */
export function JobStatus({ job, error }: { job?: JobState; error: Error | null }) {
  const cause = error?.message ?? job?.error;
  return (
    <>
      {job && unfinished(job) && <Running job={job} />}
      {cause && <p className="error" role="alert">{cause}</p>}
      {job?.status === "cancelled" && <p className="muted">Cancelled.</p>}
    </>
  );
}
