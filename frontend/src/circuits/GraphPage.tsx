import { useMemo, useRef } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { tapOf } from "../features/ids";
import { count } from "../format";
import { useArrangement, type Arranged } from "./arrangement";
import { GraphChart } from "./GraphChart";
import { GraphToolbar } from "./GraphToolbar";
import type { Drawing } from "./layout";
import { NodePanel } from "./NodePanel";
import { useGraph } from "./queries";
import { SavedViews } from "./SavedViews";

const LEGEND = {
  hues: { single: "from a residue's feature", pair: "from a pair's feature", negative: "suppresses" },
  note: "An edge's width is its weight, against the heaviest into the same track and block. A dot marks a pin.",
};

const drawingOf = ({ nodes, edges }: Schemas["GraphReply"]): Drawing => ({
  direction: "across",
  nodes: nodes.map(({ id, label, track, block }) => ({
    id,
    label,
    hue: track,
    depth: track === "lm" ? -1 : block,
    band: track === "pair" ? 1 : 0,
  })),
  edges: edges.map(({ source, target, weight }) => ({
    source,
    target,
    weight,
    unit: `into ${tapOf(target)}`,
    page: `/edges/${source}/${target}`,
  })),
  depthName: (block) => (block < 0 ? "Language model" : `Block ${block}`),
});

function GraphView({ graph, arranged }: { graph: Schemas["GraphReply"]; arranged: Arranged }) {
  const drawing = useMemo(() => drawingOf(graph), [graph]);
  const svg = useRef<SVGSVGElement>(null);
  return (
    <>
      <p className="muted">
        {count(graph.nodes.length, "feature")} and{" "}
        {graph.total > graph.edges.length && `the strongest ${graph.edges.length.toLocaleString("en")} of `}
        {count(graph.total, "edge")} of {graph.model.name}'s circuit, averaged over proteins.
      </p>
      <GraphToolbar arranged={arranged} graph={graph} title={`Features of ${graph.model.name}`} svg={svg} />
      <div className="split beside-chart">
        <GraphChart name="Feature graph" drawing={drawing} legend={LEGEND} arranged={arranged} svg={svg} />
        <aside>
          <NodePanel graph={graph} arranged={arranged} />
          <SavedViews />
        </aside>
      </div>
    </>
  );
}

export function GraphPage() {
  const { to } = useView();
  const arranged = useArrangement();
  const { nodes } = arranged.arrangement;
  const { data, error } = useGraph(nodes);
  return (
    <>
      <title>Graph · foldlens</title>
      <h1>Feature graph</h1>
      {nodes.length === 0 ? (
        <div className="narrow">
          <p className="state">
            The graph is empty. Start one from a <Link to={to("/circuit")}>concept</Link> or from a{" "}
            <Link to={to("/features")}>feature</Link>.
          </p>
          <SavedViews />
        </div>
      ) : data ? (
        <GraphView graph={data} arranged={arranged} />
      ) : (
        <Placeholder error={error} what="the graph" />
      )}
    </>
  );
}
