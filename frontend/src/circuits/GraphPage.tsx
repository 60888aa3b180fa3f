import { useMemo, useRef } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { download, downloadSvg } from "../browser/downloads";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { Placeholder } from "../components/Placeholder";
import { WriteButton } from "../components/WriteButton";
import { count } from "../format";
import { useArrangement } from "./arrangement";
import { GraphChart } from "./GraphChart";
import { layOut } from "./layout";
import { NodePanel } from "./NodePanel";
import { useGraph, useSaveView } from "./queries";
import { SavedViews } from "./SavedViews";

function GraphView({ graph }: { graph: Schemas["GraphReply"] }) {
  const { arrangement, chosen, choose, change } = useArrangement();
  const layout = useMemo(() => layOut(graph, arrangement), [graph, arrangement]);
  const svg = useRef<SVGSVGElement>(null);
  const save = useSaveView();
  return (
    <>
      <form className="controls" action={(form) => save.mutate({ name: String(form.get("name")), arrangement })}>
        <input
          type="text"
          className="short"
          name="name"
          aria-label="The view's name"
          placeholder="The view's name"
          required
          maxLength={200}
        />
        <WriteButton disabled={save.isPending}>Save the view</WriteButton>
        <button
          type="button"
          disabled={!arrangement.pinned.length}
          onClick={() => change({ nodes: arrangement.pinned })}
        >
          Keep only pinned
        </button>
        <button type="button" onClick={() => downloadSvg("graph.svg", svg.current, `Features of ${graph.model.name}`)}>
          Export SVG
        </button>
        <button
          type="button"
          onClick={() => download("graph.json", "application/json", JSON.stringify({ ...graph, arrangement }))}
        >
          Export JSON
        </button>
        <Alert error={save.error} />
      </form>
      <div className="split">
        <div>
          <GraphChart
            layout={layout}
            chosen={chosen}
            svg={svg}
            onChoose={(members, adding) => choose(adding ? [...chosen, ...members] : members)}
          />
          <p className="muted">
            {count(graph.nodes.length, "feature")} and{" "}
            {graph.total > graph.edges.length && `the heaviest ${graph.edges.length.toLocaleString("en")} of `}
            {count(graph.total, "edge")}. Width is weight, against the heaviest into the same track and block. An edge
            from a <span className="single">single</span> or <span className="pair">pair</span> feature has its hue,
            unless it <span className="negative">suppresses</span>. A dot marks a pin.
          </p>
        </div>
        <aside>
          <NodePanel graph={graph} />
          <SavedViews />
        </aside>
      </div>
    </>
  );
}

export function GraphPage() {
  const { to } = useView();
  const { nodes } = useArrangement().arrangement;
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
        <GraphView graph={data} />
      ) : (
        <Placeholder error={error} what="the graph" />
      )}
    </>
  );
}
