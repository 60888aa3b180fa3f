/** Work that needs a model: starting a job, following it, stopping it and starting it again. */
import { queryOptions, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";

import { ApiError, client, isNotFound, unwrap } from "../api/client";
import { useWrite } from "../api/writes";
import { useAtlases } from "../atlas/queries";
import { useView } from "../browser/view";
import type { ExperimentKind, JobKind, JobRequest, JobState, Progress } from "./kinds";

/** The protein that a job is about, and the submission that it is deleted with. */
export interface Subject {
  body: { protein?: string; input?: string; force_protein: boolean };
  parent?: string;
}

export const unfinished = (job?: Progress) => job?.status === "queued" || job?.status === "running";

/** Soon at first, since many jobs take a moment; then less often. It goes on through a restart of the server. */
function refetchInterval({ state }: { state: { data?: Progress; error: Error | null; dataUpdateCount: number } }) {
  if (state.error) return state.error instanceof ApiError ? false : 2000;
  return unfinished(state.data) && Math.min(1000, 80 + 20 * state.dataUpdateCount);
}

// Every job's routes have one shape, so the types of one stand for all.
export function startJob<Kind extends JobKind>(
  kind: Kind,
  body: JobRequest<Kind>,
  query: { atlas?: string; parent?: string },
) {
  const route = `/api/${kind}` as "/api/mutations";
  return unwrap(client.POST(route, { params: { query }, body: body as JobRequest<"mutations"> }));
}

export function jobQuery<Kind extends JobKind>(kind: Kind, job?: string) {
  const route = `/api/${kind}/{job}` as "/api/mutations/{job}";
  return queryOptions({
    queryKey: ["job", job, kind],
    queryFn: async () => (await unwrap(client.GET(route, { params: { path: { job: job ?? "" } } }))) as JobState<Kind>,
    enabled: job !== undefined,
    refetchInterval,
  });
}

export const useJob = <Kind extends JobKind>(kind: Kind, job?: string) => useQuery(jobQuery(kind, job));

export function useProgress(job: string) {
  return useQuery({
    queryKey: ["job", job],
    queryFn: () => unwrap(client.GET("/api/jobs/{job}", { params: { path: { job } } })),
    refetchInterval,
  });
}

/** A result's feature ids mean something only in the atlas that it came from, so a page that shows it moves there. */
export function useJobsAtlas(job?: Progress) {
  const view = useView();
  const { current } = useAtlases();
  const elsewhere = job && current && job.atlas !== current.key ? job.atlas : undefined;
  useEffect(() => {
    if (elsewhere) view.set({ atlas: elsewhere }, true);
  });
}

/** A job that is not found may have gone with its submission. Asking for that again lets its page say so. */
export function useParentCheck(parent: string | undefined, error: Error | null) {
  const queries = useQueryClient();
  useEffect(() => {
    if (parent && isNotFound(error)) void queries.invalidateQueries({ queryKey: ["job", parent] });
  }, [queries, parent, error]);
}

/** Starting one puts its id in the URL under its kind, in place of the jobs that it `replaces`. */
export function useExperiment<Kind extends ExperimentKind>(
  kind: Kind,
  parent?: string,
  replaces: ExperimentKind[] = [],
) {
  const view = useView();
  const start = useWrite({
    mutationFn: (body: JobRequest<Kind>) => startJob(kind, body, { atlas: view.atlas, parent }),
  });
  const { data: job, error, isLoading } = useJob(kind, view.get(kind));
  useParentCheck(parent, start.error ?? error);
  const replaced = Object.fromEntries(replaces.map((other) => [other, undefined]));
  return {
    start: (body: JobRequest<Kind>) =>
      start.mutate(body, { onSuccess: ({ id }) => view.set({ ...replaced, [kind]: id }) }),
    job,
    error: start.error ?? error,
    busy: start.isPending || isLoading || unfinished(job),
  };
}

/** Asked for by the view itself, so its id needs no place in the URL: asking again finds the same result. */
export function useInspection({ body, parent }: Subject, question: Partial<JobRequest<"inspections">> | false) {
  const request = {
    params: { query: { atlas: useView().atlas, parent } },
    body: { ...body, features: [], depth: false, ...question },
  };
  const started = useQuery({
    queryKey: ["inspection", request],
    queryFn: () => unwrap(client.POST("/api/inspections", request)),
    enabled: question !== false,
    gcTime: 0,
  });
  const { data: job, error } = useJob("inspections", question ? started.data?.id : undefined);
  useParentCheck(parent, started.error ?? error);
  return { job, result: job?.result, error: started.error ?? error };
}

/** A job keeps its id through both, so whatever shows it goes on showing it. */
export function useJobAction(action: "cancel" | "restart", job: string) {
  const queries = useQueryClient();
  return useWrite({
    mutationFn: () => unwrap(client.POST(`/api/jobs/{job}/${action}`, { params: { path: { job } } })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["job", job] }),
  });
}
