/**
 * Experiments stay in view until they are closed. This browser keeps the list of them, and the URL holds the newest
 * of each kind, so that whoever is sent the address sees that one too.
 */
import { useWrite } from "../api/writes";
import { useAtlases } from "../atlas/queries";
import { changedQuery } from "../browser/address";
import { useView } from "../browser/view";
import { forget, keep, useKeptExperiments, wasKept, type Experiment, type Scope } from "./keptExperiments";
import { CARD_KINDS, type ExperimentKind, type JobRequest } from "./kinds";
import { startJob, useParentCheck } from "./queries";

export interface Question<Kind extends ExperimentKind> {
  title: string;
  body: JobRequest<Kind>;
  scope: Scope;
  /** The address of the page that will show the result, without the job's id. */
  page: string;
}

/** Those of the open atlas. */
export function useAtlasExperiments() {
  const atlas = useAtlases().current?.name;
  return useKeptExperiments().filter((experiment) => experiment.atlas === atlas);
}

/** Starts a job and keeps it, even if the user has left the page by the time that the server answers. */
export function useStart<Kind extends ExperimentKind>(kind: Kind) {
  const view = useView();
  const atlas = useAtlases().current?.name ?? "";
  return useWrite({
    async mutationFn({ title, body, scope, page }: Question<Kind>) {
      const { id } = await startJob(kind, body, { atlas: view.atlas, parent: scope.parent });
      const { pathname, search } = new URL(page, location.href);
      const address = `${pathname}?${changedQuery(search, { [kind]: id })}`;
      const experiment: Experiment = { ...scope, id, kind, title, atlas, address };
      keep(experiment);
      return experiment;
    },
  });
}

export interface Experiments<Kind extends ExperimentKind> {
  kind: Kind;
  /** Newest first. One that only the URL names has no title. */
  open: { id: string; title?: string }[];
  /** The one that has just been started here. */
  newest?: string;
  start: (title: string, body: JobRequest<Kind>) => void;
  close: (id: string) => void;
  isSending: boolean;
  /** Why the last one was not started. */
  error: Error | null;
}

/** The open experiments of one kind on one protein. */
export function useExperiments<Kind extends ExperimentKind>(kind: Kind, scope: Scope): Experiments<Kind> {
  const view = useView();
  const all = useAtlasExperiments();
  const sending = useStart(kind);
  const inScope = (other?: Scope) => other?.protein === scope.protein && other.parent === scope.parent;
  const own = all.filter((experiment) => experiment.kind === kind && inScope(experiment));
  const linked = view.get(kind);
  const isFromLink = linked !== undefined && !wasKept(linked) && !all.some(({ id }) => id === linked);
  const error = inScope(sending.variables?.scope) ? sending.error : null;
  useParentCheck(scope.parent, error);
  return {
    kind,
    open: isFromLink ? [...own, { id: linked }] : own,
    newest: sending.data?.id,
    start(title, body) {
      const query = changedQuery(location.search, Object.fromEntries(CARD_KINDS.map((other) => [other, undefined])));
      const question = { title, body, scope, page: `${location.pathname}?${query}` };
      sending.mutate(question, { onSuccess: ({ id }) => view.set({ [kind]: id }, true) });
    },
    close(id) {
      if (id === linked) view.set({ [kind]: undefined }, true);
      forget(id);
    },
    isSending: sending.isPending,
    error,
  };
}
