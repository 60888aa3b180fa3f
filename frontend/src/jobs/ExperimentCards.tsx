import { useEffect, useId, useRef, type ReactNode } from "react";

import { isNotFound } from "../api/client";
import { useAtlases } from "../atlas/queries";
import { Alert } from "../components/Alert";
import type { Experiments } from "./experiments";
import { JobStatus } from "./JobStatus";
import type { ExperimentKind, JobResult } from "./kinds";
import { unfinished, useJob, useJobAction } from "./queries";
import "./jobs.css";

interface Props<Kind extends ExperimentKind> {
  of: Experiments<Kind>;
  /** Names a result that came from a link, whose title only the sender's browser has. */
  titleOf?: (result: JobResult<Kind>) => string;
  /** Draws a result. `place` counts from 0, the newest. */
  children: (result: JobResult<Kind>, place: number) => ReactNode;
}

function Card<Kind extends ExperimentKind>(props: Props<Kind> & { id: string; place: number }) {
  const { of, id, place, titleOf, children } = props;
  const { data: job, error, isPending } = useJob(of.kind, id);
  const cancel = useJobAction("cancel", id);
  const atlas = useAtlases().current?.key;
  const card = useRef<HTMLElement>(null);
  const heading = useId();
  const result = job?.result as JobResult<Kind> | null | undefined;
  const title = of.open[place]?.title ?? (result && titleOf ? titleOf(result) : "Result from this link");
  const isNewest = of.newest === id;
  useEffect(() => void (isNewest && card.current?.scrollIntoView({ block: "nearest" })), [isNewest]);

  function close() {
    if (unfinished(job)) cancel.mutate();
    // The button is about to go, and would take the keyboard's place on the page with it.
    card.current?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
    of.close(id);
  }
  function body() {
    if (isNotFound(error)) return <p className="muted">This result is no longer on the server.</p>;
    if (isPending) return <p className="muted">Loading…</p>;
    if (!job || !result) return <JobStatus job={job} error={error} />;
    if (job.atlas !== atlas) return <p className="muted">This result belongs to another atlas.</p>;
    return children(result, place);
  }
  return (
    <article ref={card} id={`experiment-${id}`} className={`experiment ${of.kind}`} aria-labelledby={heading}>
      <div className="title">
        <h3 id={heading}>{title}</h3>
        <button aria-label={`Close ${title}`} onClick={close}>
          Close
        </button>
      </div>
      {body()}
    </article>
  );
}

/** A card for each open experiment. Inside an `ExperimentGrid`, those of several kinds stand side by side. */
export function ExperimentCards<Kind extends ExperimentKind>(props: Props<Kind>) {
  return props.of.open.map(({ id }, place) => <Card key={id} {...props} id={id} place={place} />);
}

/** Holds the cards, below word of a request that is on its way or was refused. */
export function ExperimentGrid({
  of,
  children,
}: {
  of: { isSending: boolean; error: Error | null }[];
  children: ReactNode;
}) {
  return (
    <>
      {of.map(({ error }, at) => (
        <Alert key={at} error={error} />
      ))}
      <p className="muted sending" role="status">
        {of.some(({ isSending }) => isSending) && "Sending…"}
      </p>
      <div className="experiments" tabIndex={-1}>
        {children}
      </div>
    </>
  );
}
