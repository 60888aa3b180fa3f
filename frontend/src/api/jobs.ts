/** Work that needs a model. A job's id goes in the URL, so a reload finds it again. */
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { useNavigate } from "react-router";

import { BLANK_DRAFT, draft, submissions } from "../stored";
import { useView } from "../view";
import { ApiError, client, isNotFound, unwrap, type Schemas } from "./client";
import { namedProteinsQuery } from "./hooks";
import { useWrite } from "./writes";

interface Bodies {
  mutations: Schemas["Upload"];
  variants: Schemas["VariantRequest"];
  explanations: Schemas["ExplanationRequest"];
  ablations: Schemas["AblationRequest"];
  steerings: Schemas["SteeringRequest"];
}

interface Results {
  submissions: Schemas["Annotation"];
  inspections: Schemas["Inspection"];
  mutations: Schemas["Mutations"];
  variants: Schemas["Variants"];
  explanations: Schemas["Explanation"];
  ablations: Schemas["EdgeTest"];
  steerings: Schemas["Change"];
}

export type Progress = Schemas["JobProgress"];

/** The protein that a job is about, and the submission that it is deleted with. */
export interface Subject {
  body: { protein?: string; input?: string; force_protein: boolean };
  parent?: string;
}

const KEPT_SUBMISSIONS = 200;

export const unfinished = (job?: Progress) => job?.status === "queued" || job?.status === "running";

/** Soon at first, since many jobs take a moment; then less often. It goes on through a restart of the server. */
function refetchInterval({ state }: { state: { data?: Progress; error: Error | null; dataUpdateCount: number } }) {
  if (state.error) return state.error instanceof ApiError ? false : 2000;
  return unfinished(state.data) && Math.min(1000, 80 + 20 * state.dataUpdateCount);
}

// Every job's routes have one shape, so the types of one stand for all.
export function useJob<Kind extends keyof Results>(kind: Kind, job?: string) {
  const route = `/api/${kind}/{job}` as "/api/mutations/{job}";
  return useQuery({
    queryKey: ["job", job, kind],
    queryFn: async () => (await unwrap(client.GET(route, { params: { path: { job: job ?? "" } } }))) as Progress & { result: Results[Kind] | null },
    enabled: job !== undefined,
    refetchInterval,
  });
}

export function useProgress(job: string) {
  return useQuery({ queryKey: ["job", job], queryFn: () => unwrap(client.GET("/api/jobs/{job}", { params: { path: { job } } })), refetchInterval });
}

/** A job that is not found may have gone with its submission. Asking for that again lets its page say so. */
function useParentCheck(parent: string | undefined, error: Error | null) {
  const queries = useQueryClient();
  useEffect(() => {
    if (parent && isNotFound(error)) void queries.invalidateQueries({ queryKey: ["job", parent] });
  }, [queries, parent, error]);
}

/** Starting one puts its id in the URL under its kind, in place of the jobs that it `replaces`. */
export function useExperiment<Kind extends keyof Bodies>(kind: Kind, parent?: string, replaces: (keyof Bodies)[] = []) {
  const view = useView();
  const params = { query: { atlas: view.atlas, parent } };
  const start = useWrite({
    mutationFn: (body: Bodies[Kind]) => unwrap(client.POST(`/api/${kind}` as "/api/mutations", { params, body: body as Bodies["mutations"] })),
  });
  const { data: job, error, isLoading } = useJob(kind, view.get(kind));
  useParentCheck(parent, start.error ?? error);
  const replaced = Object.fromEntries(replaces.map((other) => [other, undefined]));
  return {
    start: (body: Bodies[Kind]) => start.mutate(body, { onSuccess: ({ id }) => view.set({ ...replaced, [kind]: id }) }),
    job,
    error: start.error ?? error,
    busy: start.isPending || isLoading || unfinished(job),
  };
}

/** Asked for by the view itself, so its id needs no place in the URL: asking again finds the same result. */
export function useInspection({ body, parent }: Subject, question: Partial<Schemas["InspectionRequest"]> | false) {
  const request = { params: { query: { atlas: useView().atlas, parent } }, body: { ...body, features: [], depth: false, ...question } };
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

type Submission = Partial<Schemas["Upload"]> & { input: string; name?: string };

/** Remembers the submission in this browser, and opens its page. */
function useSend() {
  const view = useView();
  const navigate = useNavigate();
  return async ({ name, ...upload }: Submission) => {
    const body = { encoding: "text" as const, force_protein: false, ...upload };
    const { id, model } = await unwrap(client.POST("/api/submissions", { params: { query: { atlas: view.atlas } }, body }));
    const entry = { id, model, name: name ?? /[^>\s].{0,49}/.exec(upload.input)?.[0] ?? "protein", created: Date.now() };
    submissions.set([entry, ...submissions.get()].slice(0, KEPT_SUBMISSIONS));
    draft.set(BLANK_DRAFT);
    await navigate(view.to(`/submissions/${id}`));
  };
}

export function useSubmit() {
  return useWrite({ mutationFn: useSend() });
}

/** Text that names some of the atlas's proteins is not submitted. They are the result instead. */
export function useSubmitUnlessNamed() {
  const { atlas } = useView();
  const queries = useQueryClient();
  const send = useSend();
  return useWrite({
    async mutationFn({ asName, ...submission }: Submission & { asName: boolean }) {
      const named = asName ? await queries.fetchQuery(namedProteinsQuery(submission.input.trim(), atlas)) : [];
      if (named.length === 0) await send(submission);
      return named;
    },
  });
}

export function useCancel(job: string) {
  const queries = useQueryClient();
  return useWrite({
    mutationFn: () => unwrap(client.POST("/api/jobs/{job}/cancel", { params: { path: { job } } })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["job", job] }),
  });
}

export function useDelete(job: string) {
  const queries = useQueryClient();
  return useWrite({
    async mutationFn() {
      const request = client.DELETE("/api/jobs/{job}", { params: { path: { job } } });
      if ((await request.catch(() => undefined))?.response.status !== 404) await unwrap(request);
      submissions.set(submissions.get().filter(({ id }) => id !== job));
      queries.removeQueries({ queryKey: ["job", job] });
    },
  });
}
