import { useEffect, useEffectEvent } from "react";

import { isNotFound, type Protein } from "../../api/client";
import { useAtlases } from "../../atlas/queries";
import { useView } from "../../browser/view";
import { useStart } from "../../jobs/experiments";
import { useJob, type Subject } from "../../jobs/queries";
import { asFasta } from "../../proteins/format";
import { useProtein, useStoredFindings } from "../../proteins/queries";
import { answers, type Call, type Target } from "./address";

/** The protein that is asked about, whether it is the atlas's or a submission's. */
export interface Studied {
  protein: Protein;
  subject: Subject;
  calls: Call[];
  /** The address of its own page. */
  page: string;
}

export interface Loading {
  studied?: Studied;
  error: Error | null;
}

export function useAtlasProtein(id: string): Loading {
  const view = useView();
  const stored = useProtein(id);
  const found = useStoredFindings(id);
  if (!stored.data || stored.isPlaceholderData || !found.data) return { error: stored.error ?? found.error };
  const { sites = [], regions = [] } = found.data.findings ?? {};
  const protein = stored.data;
  const subject = { body: { protein: protein.id, force_protein: false } };
  const page = view.to(`/proteins/${protein.id}`);
  return { studied: { protein, subject, calls: [...sites, ...regions], page }, error: null };
}

export function useSubmittedProtein(submission: string, id: string): Loading {
  const view = useView();
  const job = useJob("submissions", submission);
  if (isNotFound(job.error)) return { error: new Error("There is no such submission. It may have been deleted.") };
  if (!job.data) return { error: job.error };
  if (!job.data.result) return { error: new Error("This submission has no fold to ask about yet.") };
  const protein = job.data.result.proteins.find((one) => one.id === id);
  if (!protein) return { error: new Error(`This submission has no protein ${id}.`) };
  const subject = { parent: submission, body: { input: asFasta(protein), force_protein: true } };
  const page = view.to(`/submissions/${submission}`, { protein: id });
  return { studied: { protein, subject, calls: [...protein.sites, ...protein.regions], page }, error: null };
}

/**
 * Starts the graph's job, and puts its id in the address, so that a reload or a shared link finds that job.
 * It is started anew only if that job is gone, or answers another question.
 */
export function useAttribution({ protein, subject }: Studied, target: Target, title: string) {
  const view = useView();
  const atlas = useAtlases().current?.key;
  const id = view.get("attributions");
  const { data: job, error } = useJob("attributions", id);
  const sending = useStart("attributions");
  const isOthers = !!job && (job.atlas !== atlas || (!!job.result && !answers(job.result, protein.sequence, target)));
  const isUnusable = id !== sending.data?.id && (isNotFound(error) || isOthers);
  const isNeeded = atlas !== undefined && (id === undefined || isUnusable);

  function start() {
    const body = { ...subject.body, ...target, nodes: 40, checks: 20, nodes_only: false };
    const scope = { protein: protein.id, parent: subject.parent };
    const page = location.pathname + location.search;
    sending.mutate({ title, body, scope, page }, { onSuccess: (made) => view.set({ attributions: made.id }, true) });
  }
  const startOnOpening = useEffectEvent(start);
  useEffect(() => void (isNeeded && startOnOpening()), [isNeeded]);
  if (isNeeded) return { error: sending.error, retry: sending.isPending ? undefined : start };
  return { job, error };
}
