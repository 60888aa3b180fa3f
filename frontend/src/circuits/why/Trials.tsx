/** Experiments that start from a graph's nodes, and their folds beside the original. */
import { useMemo, useState } from "react";

import type { Schemas } from "../../api/client";
import { Notes } from "../../components/Notes";
import { Term } from "../../components/Term";
import { count } from "../../format";
import { ExperimentCards } from "../../jobs/ExperimentCards";
import { useAtlasExperiments, useExperiments } from "../../jobs/experiments";
import { describeChange } from "../../mutations/differences";
import { PaintedProtein } from "../../proteins/PaintedProtein";
import { paintShift } from "../../proteins/painting";
import { SharedSelection } from "../../proteins/selection";
import { chanceOf, paintNodes, siteName, type Graph, type GraphNode } from "./drawing";
import type { Studied } from "./queries";

function useOwn<Kind extends "steerings" | "comparisons">(kind: Kind, { protein, subject }: Studied) {
  const experiments = useExperiments(kind, { protein: protein.id, parent: subject.parent });
  const elsewhere = useAtlasExperiments().filter(({ address }) => !address.startsWith("/why?"));
  return { ...experiments, open: experiments.open.filter(({ id }) => !elsewhere.some((other) => other.id === id)) };
}

export function useTrials(studied: Studied) {
  const steerings = useOwn("steerings", studied);
  const comparisons = useOwn("comparisons", studied);
  const { body } = studied.subject;
  const named = ({ id, sites }: GraphNode) => `${id} at ${siteName(studied.protein.sequence, sites[0] ?? [])}`;
  return {
    steerings,
    comparisons,
    isSending: steerings.isSending || comparisons.isSending,
    error: steerings.error ?? comparisons.error,
    ablate: (nodes: GraphNode[]) =>
      steerings.start(`Without ${nodes.map(named).join(", ")}`, {
        ...body,
        scalings: nodes.map(({ id, sites }) => ({ feature: id, scale: 0, sites })),
      }),
    clamp: (node: GraphNode, clamp: number) =>
      steerings.start(`With ${named(node)} clamped to ${clamp}`, {
        ...body,
        scalings: [{ feature: node.id, clamp, sites: node.sites }],
      }),
    mutate: (variant: string) =>
      comparisons.start(`With the mutation ${variant}`, { a: body, b: { input: variant, force_protein: false } }),
  };
}

export type Trials = ReturnType<typeof useTrials>;

function describeContacts({ target, sequence }: Graph, { original, changed }: Schemas["Change"]) {
  const [only, another] = target.sites;
  if (target.kind === "contact" && only) {
    const [before, after] = [original, changed].map((fold) => chanceOf(fold, only)?.toFixed(2) ?? "under 0.2");
    return `The probability of the contact ${siteName(sequence, only)} goes from ${before} to ${after}.`;
  }
  if (target.kind !== "contacts" || !another) return "";
  const [before, after] = [original, changed].map(
    (fold) => target.sites.filter((site) => (chanceOf(fold, site) ?? 0) > 0.5).length,
  );
  return `Of the ${count(target.sites.length, "contact")}, ${before} were made and ${after} are now.`;
}

function Folds({ graph, change }: { graph: Graph; change: Schemas["Change"] }) {
  const before = useMemo(() => paintNodes(change.original, graph, [], ""), [graph, change]);
  const after = useMemo(() => paintShift(change), [change]);
  return (
    <SharedSelection>
      <div className="why-folds">
        <figure>
          <figcaption>Before</figcaption>
          <PaintedProtein protein={change.original} painting={before} rows={[]} />
        </figure>
        <figure>
          <figcaption>
            After <span className="muted">(the thin trace is the fold before)</span>
          </figcaption>
          <PaintedProtein protein={change.changed} painting={after} />
        </figure>
      </div>
    </SharedSelection>
  );
}

/** A browser has room for only a few 3D views, so an older result's are drawn on request. */
function Outcome({ graph, change, isNewest }: { graph: Graph; change: Schemas["Change"]; isNewest: boolean }) {
  const [isAsked, setAsked] = useState<boolean>();
  const isOpen = isAsked ?? isNewest;
  const { verdict, detail } = describeChange(change);
  return (
    <>
      <Notes notes={change.notes} className="notice caution" />
      <p>
        <b>{describeContacts(graph, change)}</b> {verdict} {detail} <Term name="TM-score" />{" "}
        {change.tm_score.toFixed(3)}.{" "}
        <button onClick={() => setAsked(!isOpen)}>{isOpen ? "Hide" : "Show"} the folds</button>
      </p>
      {isOpen && <Folds graph={graph} change={change} />}
    </>
  );
}

export function TrialResults({ graph, trials: { steerings, comparisons } }: { graph: Graph; trials: Trials }) {
  const outcome = (change: Schemas["Change"], place: number) => (
    <Outcome graph={graph} change={change} isNewest={place === 0} />
  );
  return (
    steerings.open.length + comparisons.open.length > 0 && (
      <section className="why-trials" aria-label="Experiments" tabIndex={-1}>
        <h2>Experiments</h2>
        <ExperimentCards of={steerings}>{outcome}</ExperimentCards>
        <ExperimentCards of={comparisons}>{outcome}</ExperimentCards>
      </section>
    )
  );
}
