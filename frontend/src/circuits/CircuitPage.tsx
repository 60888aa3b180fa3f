import { useEffect, useRef } from "react";

import type { Route, Schemas } from "../api/client";
import { useAtlases } from "../atlas/queries";
import { download, downloadSvg } from "../browser/downloads";
import { useView } from "../browser/view";
import { Choice } from "../components/Choice";
import { Filter } from "../components/Filter";
import { Placeholder } from "../components/Placeholder";
import { trackOf } from "../features/ids";
import { count, percent } from "../format";
import { CircuitStory } from "./CircuitStory";
import { nodeKey, nodeName } from "./flow";
import { FlowChart } from "./FlowChart";
import { ConceptFeatures, HeaviestLinks, LinkEdges, NoEdges } from "./FlowPanels";
import { useFlow } from "./queries";
import { SavedViews } from "./SavedViews";

type Flow = Schemas["FlowReply"];

const ROUTES: Route[] = ["single to single", "single to pair", "pair to single", "pair to pair"];
const WEIGHTS = Object.fromEntries([0.1, 1, 10, 100].map((least) => [least.toFixed(1), `${least} or more in size`]));
const DRAWN = ["30", "80", "150", "300", "700"];

function describeFilters({ route, verdict, min_weight: least }: Flow["filters"]) {
  return `route: ${route ?? "all"}; verdict: ${verdict ?? "all"}; weight: ${least ? `${least} or more in size` : "all"}`;
}

function Provenance({ story }: { story: Schemas["Story"] }) {
  const circuit = useAtlases().current?.manifest.circuit;
  return (
    <p className="muted small">
      {story.traced_on}
      {circuit &&
        ` Of the ${count(circuit.possible_targets, "feature")} that can be traced, ${circuit.targets.toLocaleString("en")} were traced, which gave ${count(circuit.edges, "edge")}.`}
    </p>
  );
}

function FlowView({ flow }: { flow: Flow }) {
  const view = useView();
  const svg = useRef<SVGSVGElement>(null);
  const aside = useRef<HTMLElement>(null);
  const from = view.get("from");
  const to = view.get("to");
  const node = view.get("node");
  const shown = DRAWN.find((option) => option === view.get("shown")) ?? "80";
  const { route, verdict, min_weight } = flow.filters;
  const link = flow.links.find(({ source, target }) => nodeKey(source) === from && nodeKey(target) === to);
  const chooseLink = ({ source, target }: Schemas["Link"]) => view.set({ from: nodeKey(source), to: nodeKey(target) });
  // What was chosen is at the top of the panel, which may have been scrolled.
  useEffect(() => void aside.current?.scrollTo(0, 0), [from, to, node]);
  const title = `Concept flow of ${flow.model.name} (${describeFilters(flow.filters)}; up to ${shown} links${node ? ` of ${node}` : ""})`;
  return (
    <>
      <div className="controls">
        <Filter name="Route" options={ROUTES} />
        <Filter name="Verdict" options={["supported", "unsupported", "no claim"]} />
        <Filter name="Weight" options={WEIGHTS} />
        <Choice name="shown" label="Links drawn" value={shown} options={DRAWN} />
        <button disabled={!flow.links.length} onClick={() => downloadSvg("flow.svg", svg.current, title)}>
          Download SVG
        </button>
        <button onClick={() => download("flow.json", "application/json", JSON.stringify(flow))}>Download JSON</button>
        <a href={view.to("/api/export/edges.csv")}>All edges, as CSV</a>
      </div>
      {flow.links.length === 0 ? (
        <p className="state">No edge passes these filters.</p>
      ) : (
        <div className="split beside-chart">
          <div>
            <FlowChart
              links={flow.links}
              shown={Number(shown)}
              svg={svg}
              chosen={node}
              chosenLink={link}
              onChoose={(chosen) => view.set({ node: chosen, from: undefined, to: undefined })}
              onChooseLink={chooseLink}
            />
            <p className="muted small">
              Of the weight into each track
              {(verdict || min_weight > 0) && " that passes the verdict and weight filters"}:{" "}
              {Object.entries(flow.shares)
                .map(([name, share]) => `${name} ${percent(share)}`)
                .join(", ")}
              .
            </p>
          </div>
          <aside ref={aside}>
            {(node || from) && (
              <button className="more" onClick={() => view.set({ node: undefined, from: undefined, to: undefined })}>
                Back to the whole flow
              </button>
            )}
            {from &&
              to &&
              (route && route !== `${trackOf(from)} to ${trackOf(to)}` ? (
                <NoEdges why={`None is on the route ${route}.`} />
              ) : (
                <LinkEdges
                  link={{ source: from, target: to, verdict: verdict ?? undefined, min_weight }}
                  name={link ? `${nodeName(link.source)} → ${nodeName(link.target)}` : "Its edges"}
                />
              ))}
            {node && <ConceptFeatures key={node} node={node} />}
            <HeaviestLinks
              key={`links of ${node}`}
              links={flow.links}
              node={node}
              chosen={link}
              onChoose={chooseLink}
            />
            <SavedViews />
          </aside>
        </div>
      )}
    </>
  );
}

export function CircuitPage() {
  const view = useView();
  const section = useRef<HTMLElement>(null);
  const { data, error } = useFlow({
    route: view.get("route") as Route | undefined,
    verdict: view.get("verdict") as Schemas["Edge"]["verdict"] | undefined,
    min_weight: Number(view.get("weight") ?? 0),
  });
  function show({ source, target }: Schemas["Statement"]) {
    const node = target ?? source;
    const link = source && target ? { from: nodeKey(source), to: nodeKey(target) } : { from: undefined, to: undefined };
    view.set({
      node: node ? nodeKey(node) : undefined,
      ...link,
      route: undefined,
      verdict: undefined,
      weight: undefined,
    });
    section.current?.scrollIntoView();
  }
  return (
    <>
      <title>Circuit · foldlens</title>
      <h1>Circuit{data && `: how ${data.model.name} builds a fold`}</h1>
      {!data ? (
        <Placeholder error={error} what="the circuit" />
      ) : !data.story ? (
        <p className="state">
          This atlas has no edges. If its model folds, <code>foldlens trace</code> adds them.
        </p>
      ) : (
        <>
          <p className="muted">
            Each block's features drive the next block's, on a track of single residues and a track of their pairs.
            Choose a sentence to see it in the flow.
          </p>
          <CircuitStory story={data.story} onShow={show} />
          <Provenance story={data.story} />
          <section ref={section} className="flow-section" aria-label="The flow">
            <h2>
              The flow <small>Choose a dot for a concept's links and features, or a curve for its edges.</small>
            </h2>
            <FlowView flow={data} />
          </section>
        </>
      )}
    </>
  );
}
