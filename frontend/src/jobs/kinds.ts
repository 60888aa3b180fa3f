/** Each kind of job's types. They are read from its routes, so they do not depend on what the schemas are called. */
import type { paths } from "../api/schema";

/** Of these paths, the route names of the jobs: each `/api/KIND` that has a `{job}` below it. */
type KindOf<Path> = Path extends `/api/${infer Kind}/{job}`
  ? `/api/${Kind}` extends keyof paths
    ? Kind
    : never
  : never;

export type JobKind = KindOf<keyof paths>;
/** The kinds whose id goes in the URL of the page that started them. */
export type ExperimentKind = Exclude<JobKind, "submissions" | "inspections">;

/** The kinds whose results stand side by side, as cards. */
export const CARD_KINDS: ExperimentKind[] = [
  "mutations",
  "variants",
  "explanations",
  "steerings",
  "dose-responses",
  "patches",
  "patch-sweeps",
];

type Reply<Path extends "/api/jobs/{job}" | `/api/${JobKind}/{job}`> =
  paths[Path]["get"]["responses"][200]["content"]["application/json"];

export type JobRequest<Kind extends JobKind> =
  paths[`/api/${Kind}`]["post"]["requestBody"]["content"]["application/json"];
export type JobState<Kind extends JobKind> = Reply<`/api/${Kind}/{job}`>;
export type JobResult<Kind extends JobKind> = NonNullable<JobState<Kind>["result"]>;
export type Progress = Reply<"/api/jobs/{job}">;
