import { useMemo, useRef, useState } from "react";

import { useArrangement } from "../arrangement";
import { GraphChart } from "../GraphChart";
import { GraphToolbar } from "../GraphToolbar";
import { SavedViews } from "../SavedViews";
import type { Address } from "./address";
import { Answer } from "./Answer";
import { BesideProtein } from "./BesideProtein";
import { drawingOf, hueOf, paintNodes, shownAtFirst, unitOf, type Graph } from "./drawing";
import { NodeDetails } from "./NodeDetails";
import type { Studied } from "./queries";
import { TrialResults, useTrials } from "./Trials";

const HUES = {
  residue: "residue",
  head: "attention head",
  lm: "language model",
  single: "single",
  pair: "pair",
  negative: "against",
};

function legendOf(graph: Graph) {
  const used = new Set([...graph.nodes.map(hueOf), "negative"]);
  return {
    hues: Object.fromEntries(Object.entries(HUES).filter(([hue]) => used.has(hue))),
    note: `A box is a node at its strongest site. Its figure is what the outcome loses in ${unitOf(graph)} without it: measured if it was checked, and otherwise predicted. A curve is wider the more of that passes along it. Rows carry the same cause in turn, so their figures do not add up. A dot marks a pin. Model: ${graph.provenance.model.name}.`,
  };
}

/** A finished graph: the answer in words, the graph, the sites of its nodes, and experiments on them. */
export function Attribution({ graph, studied, address }: { graph: Graph; studied: Studied; address: Address }) {
  const { protein } = studied;
  const atFirst = useMemo(() => shownAtFirst(graph), [graph]);
  const arranged = useArrangement(atFirst);
  const { nodes: shown } = arranged.arrangement;
  const drawing = useMemo(() => drawingOf(graph, shown), [graph, shown]);
  const trials = useTrials(studied);
  const svg = useRef<SVGSVGElement>(null);
  const [pointed, setPointed] = useState<string[]>([]);

  const lit = (pointed.length ? pointed : arranged.chosen).join();
  const painting = useMemo(() => {
    const nodes = graph.nodes.filter(({ id, kind }) => (lit ? lit.split(",").includes(id) : kind === "residue"));
    const title = nodes.every(({ kind }) => kind === "residue") ? "Effect of a mutation" : "Effect at the site";
    return paintNodes(protein, graph, nodes, title);
  }, [protein, graph, lit]);

  function chooseStep(nodes: string[]) {
    if (nodes.some((id) => !shown.includes(id))) arranged.add(nodes);
    arranged.choose(nodes);
  }
  const all = graph.nodes.map(({ id }) => id);
  const showsAll = all.every((id) => shown.includes(id));
  const title = `Attribution graph of ${graph.target.description} on ${protein.id}, in ${graph.provenance.model.name}`;
  return (
    <>
      <BesideProtein protein={protein} painting={painting}>
        <Answer graph={graph} onPoint={setPointed} onChoose={chooseStep} />
        <section className="why-graph" aria-label="The attribution graph">
          <h2>
            From the sequence to the outcome{" "}
            <small>Point at a node to light its sites. Choose it to ablate, clamp or mutate; Shift adds another.</small>
          </h2>
          <GraphChart
            name="Attribution graph"
            drawing={drawing}
            legend={legendOf(graph)}
            arranged={arranged}
            svg={svg}
            onPoint={setPointed}
          />
          <GraphToolbar arranged={arranged} graph={graph} title={title} svg={svg} why={address}>
            <button
              type="button"
              onClick={() =>
                arranged.change(({ pinned }) => ({ nodes: showsAll ? [...new Set([...atFirst, ...pinned])] : all }))
              }
            >
              {showsAll ? "Show the strongest" : `Show all ${all.length} nodes`}
            </button>
          </GraphToolbar>
          <NodeDetails graph={graph} arranged={arranged} trials={trials} />
        </section>
      </BesideProtein>
      <TrialResults graph={graph} trials={trials} />
      <SavedViews submission={studied.subject.parent} />
    </>
  );
}
