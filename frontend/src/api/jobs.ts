/** Work that needs a model. A job's id goes in the URL, so a reload finds it again. */
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";

import { useView } from "../view";
import { client, unwrap, type Schemas } from "./client";

interface Bodies {
  mutations: Schemas["Upload"];
  variants: Schemas["VariantRequest"];
  explanations: Schemas["ExplanationRequest"];
  ablations: Schemas["AblationRequest"];
  steerings: Schemas["SteeringRequest"];
}

interface Results {
  submissions: Schemas["Annotation"];
  mutations: Schemas["Mutations"];
  variants: Schemas["Variants"];
  explanations: Schemas["Explanation"];
  ablations: Schemas["EdgeTest"];
  steerings: Schemas["Change"];
}

export type JobState<Result = unknown> = Omit<Schemas["JobState_Mutations_"], "result"> & { result: Result | null };

export const unfinished = (job?: JobState) => job?.status === "queued" || job?.status === "running";

// Every job's routes have one shape, so the types of one stand for all.
export function useJob<Kind extends keyof Results>(kind: Kind, job?: string) {
  const route = `/api/${kind}/{job}` as "/api/mutations/{job}";
  return useQuery({
    queryKey: ["job", job],
    queryFn: async () => (await unwrap(client.GET(route, { params: { path: { job: job ?? "" } } }))) as JobState<Results[Kind]>,
    enabled: job !== undefined,
    refetchInterval: ({ state }) => (unfinished(state.data) ? 200 : false),
  });
}

/** Starting one puts its id in the URL under its kind, in place of the jobs that it `replaces`. */
export function useExperiment<Kind extends keyof Bodies>(kind: Kind, replaces: (keyof Bodies)[] = []) {
  const view = useView();
  const params = { query: { atlas: view.atlas } };
  const start = useMutation({
    mutationFn: (body: Bodies[Kind]) =>
      unwrap(client.POST(`/api/${kind}` as "/api/mutations", { params, body: body as Bodies["mutations"] })),
    onSuccess: ({ id }) => view.set({ ...Object.fromEntries(replaces.map((other) => [other, undefined])), [kind]: id }),
  });
  const { data: job, error } = useJob(kind, view.get(kind));
  return { start: start.mutate, job, error: start.error ?? error, busy: start.isPending || unfinished(job) };
}

export function useCancel(job: string) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: () => client.POST("/api/jobs/{job}/cancel", { params: { path: { job } } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["job", job] }),
  });
}
