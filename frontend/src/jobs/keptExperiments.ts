/** The experiments that this browser has started and not closed, newest first. The server holds their results. */
import { remembered } from "../browser/storage";
import type { ExperimentKind } from "./kinds";

/** What an experiment is about. */
export interface Scope {
  /** By id. */
  protein: string;
  /** The submission or comparison that it is deleted with. */
  parent?: string;
}

export interface Experiment extends Scope {
  /** Its job's. */
  id: string;
  kind: ExperimentKind;
  /** What was asked. Asking the same again takes this one's place. */
  title: string;
  /** The name of its atlas, which stays the same as the atlas grows. */
  atlas: string;
  /** The address that shows its result. */
  address: string;
}

const MOST_KEPT = 500;
const stored = remembered<Experiment[]>("localStorage", "experiments", []);
const known = new Set<string>();

export const useKeptExperiments = stored.useValue;

/** An address may still name an experiment that has been closed or replaced, which must not open again. */
export const wasKept = (job: string) => known.has(job);

function change(changed: (experiments: Experiment[]) => Experiment[]) {
  const before = stored.get();
  before.forEach(({ id }) => known.add(id));
  stored.set(changed(before));
}

const question = ({ atlas, parent, protein, kind, title }: Experiment) => [atlas, parent, protein, kind, title].join();

export function keep(experiment: Experiment) {
  const differs = (other: Experiment) => other.id !== experiment.id && question(other) !== question(experiment);
  change((kept) => [experiment, ...kept.filter(differs)].slice(0, MOST_KEPT));
}

export const forget = (job: string) => change((kept) => kept.filter(({ id }) => id !== job));

/** A job, and all that the server deletes with it. */
export function forgetFamily(job: string) {
  change((kept) => {
    const family = new Set([job]);
    // A set's loop also visits what is added during it.
    for (const member of family) kept.forEach(({ id, parent }) => parent === member && family.add(id));
    return kept.filter(({ id }) => !family.has(id));
  });
}
