/** Each kind of job's types. They are read from its routes, so they do not depend on what the schemas are called. */
import type { paths } from "../api/schema";

/** The kinds whose id goes in the URL of the page that started them. */
export type ExperimentKind = "mutations" | "variants" | "explanations" | "ablations" | "steerings";
export type JobKind = ExperimentKind | "submissions" | "inspections";

type Reply<Path extends "/api/jobs/{job}" | `/api/${JobKind}/{job}`> =
  paths[Path]["get"]["responses"][200]["content"]["application/json"];

export type JobRequest<Kind extends JobKind> =
  paths[`/api/${Kind}`]["post"]["requestBody"]["content"]["application/json"];
export type JobState<Kind extends JobKind> = Reply<`/api/${Kind}/{job}`>;
export type Progress = Reply<"/api/jobs/{job}">;
