import { useRef } from "react";
import { Link } from "react-router";

import type { Route, Schemas, Track } from "../api/client";
import { useAtlases } from "../atlas/queries";
import { download, downloadSvg } from "../browser/downloads";
import { useView } from "../browser/view";
import { Choice } from "../components/Choice";
import { Filter } from "../components/Filter";
import { Placeholder } from "../components/Placeholder";
import { FeatureLink } from "../features/FeatureLink";
import { trackOf } from "../features/ids";
import { useFeatures } from "../features/queries";
import { count, number, percent } from "../format";
import { EdgeTable } from "./EdgeList";
import { FlowChart, nodeKey } from "./FlowChart";
import { useFlow, useLinkEdges } from "./queries";
import { SavedViews } from "./SavedViews";
import { withShares } from "./weights";

type Verdict = Schemas["Edge"]["verdict"];

const LISTED = 10;
const ROUTES: Route[] = ["single to single", "single to pair", "pair to single", "pair to pair"];
const WEIGHTS = Object.fromEntries([0.1, 1, 10, 100].map((least) => [least.toFixed(1), `${least} or more in size`]));

function describeFilters({ route, verdict, min_weight: least }: Schemas["FlowReply"]["filters"]) {
  return `route: ${route ?? "all"}; verdict: ${verdict ?? "all"}; weight: ${least ? `${least} or more in size` : "all"}`;
}

function NoEdges({ why }: { why: string }) {
  return (
    <section aria-label="Edges of the link">
      <h2>Its edges</h2>
      <p className="muted">{why} Choose another link, or fewer filters.</p>
    </section>
  );
}

function LinkEdges(link: { source: string; target: string; verdict?: Verdict; min_weight?: number }) {
  const { to } = useView();
  const { data, error } = useLinkEdges(link);
  if (!data) return <Placeholder error={error} what="edges" />;
  if (data.total === 0) return <NoEdges why="None passes the verdict and weight filters." />;
  return (
    <section aria-label="Edges of the link">
      <h2>
        Its edges{" "}
        <small>
          heaviest {data.items.length} of {data.total} ·{" "}
          <Link to={to("/graph", { nodes: data.items.flatMap(({ source, target }) => [source, target]).join() })}>
            as a graph
          </Link>
        </small>
      </h2>
      <EdgeTable edges={data.items} />
    </section>
  );
}

function ConceptFeatures({ node }: { node: string }) {
  const { to } = useView();
  const [, track = "", block = "0", concept = ""] = /^(\w+)\.(\d+):(.*)/.exec(node) ?? [];
  const { data, error } = useFeatures({
    track: track as Track,
    block: Number(block),
    concept,
    sort: "edges",
    limit: 6,
  });
  if (!data) return <Placeholder error={error} what="features" />;
  const nodes = data.items.map(({ id }) => id).join();
  return (
    <section aria-label="Features of the concept">
      <h2>
        {concept}{" "}
        <small>
          <Link to={to("/features", { track, block, concept })}>{count(data.total, "feature")}</Link> ·{" "}
          <Link to={to("/graph", { nodes, chosen: nodes })}>open as a graph</Link>
        </small>
      </h2>
      {data.items.map(({ id, label }) => (
        <p key={id} className="entry">
          <FeatureLink id={id} /> {label}
        </p>
      ))}
    </section>
  );
}

function Links({ links }: { links: Schemas["Link"][] }) {
  const view = useView();
  const node = view.get("node");
  const own = withShares(links).filter(
    ({ link: { source, target } }) => !node || nodeKey(source) === node || nodeKey(target) === node,
  );
  return (
    <section aria-label="Heaviest links">
      <h2>
        Heaviest links <small>by their share of the weight into their track and block</small>
      </h2>
      {own.length === 0 && <p className="muted">This concept has none. Choose another, or fewer filters.</p>}
      <table className="choices">
        <tbody>
          {own.slice(0, LISTED).map(({ link, share }) => {
            const from = nodeKey(link.source);
            const to = nodeKey(link.target);
            return (
              <tr key={from + to}>
                <td>
                  <button
                    aria-pressed={from === view.get("from") && to === view.get("to")}
                    title={`${from} → ${to}`}
                    onClick={() => view.set({ from, to })}
                  >
                    <span className={link.source.track}>{from.replace(":", " ")}</span>
                    <br />→ <span className={link.target.track}>{to.replace(":", " ")}</span>
                  </button>
                </td>
                <td className="number">
                  {percent(share)}
                  <br />
                  <span className="muted small">weight {number(link.weight)}</span>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

export function CircuitPage() {
  const view = useView();
  const circuit = useAtlases().current?.manifest.circuit;
  const verdict = view.get("verdict") as Verdict | undefined;
  const from = view.get("from");
  const to = view.get("to");
  const node = view.get("node");
  const least = Number(view.get("weight") ?? 0);
  const svg = useRef<SVGSVGElement>(null);
  const route = view.get("route") as Route | undefined;
  const { data, error } = useFlow({ route, verdict, min_weight: least });
  const shown = Number(view.get("shown") ?? 150);
  function exportSvg() {
    if (!data) return;
    const drawn = `up to ${shown} links${node ? ` of ${node}` : ""}`;
    downloadSvg(
      "flow.svg",
      svg.current,
      `Concept flow of ${data.model.name} (${describeFilters(data.filters)}; ${drawn})`,
    );
  }
  return (
    <>
      <title>Circuit · foldlens</title>
      <h1>Circuit</h1>
      <p className="muted">
        Edges, summed by concept from block to block. Choose a concept to see its links, and a link to see its edges.
        {circuit &&
          ` Of the ${count(circuit.possible_targets, "feature")} that can be traced, ${circuit.targets.toLocaleString("en")} were traced, which gave ${count(circuit.edges, "edge")}.`}
      </p>
      <div className="controls">
        <Filter name="Route" options={ROUTES} />
        <Filter name="Verdict" options={["supported", "unsupported", "no claim"]} />
        <Filter name="Weight" options={WEIGHTS} />
        <Choice name="shown" label="Links drawn" value={String(shown)} options={["50", "150", "300", "700"]} />
        <button disabled={!data?.links.length} onClick={exportSvg}>
          Export SVG
        </button>
        <button disabled={!data} onClick={() => download("flow.json", "application/json", JSON.stringify(data))}>
          Export JSON
        </button>
        <a href={view.to("/api/export/edges.csv")}>All edges, as CSV</a>
      </div>
      {!data ? (
        <Placeholder error={error} what="the circuit" />
      ) : data.links.length === 0 ? (
        <p className="state">No edge fits. Try fewer filters, or trace the atlas with `foldlens trace`.</p>
      ) : (
        <div className="split">
          <div>
            <div className="scroll">
              <FlowChart
                links={data.links}
                shown={shown}
                svg={svg}
                chosen={node}
                onChoose={(chosen) => view.set({ node: chosen, from: undefined, to: undefined })}
              />
            </div>
            <p className="muted">
              Weights into different tracks or blocks are in different units. So a link's width is its share of the
              absolute weight into its target's track and block, on a log scale, and a concept's area is the sum of its
              links' shares. A link has its source's hue.
            </p>
            <p className="muted">
              Of the weight into each track
              {(data.filters.verdict || data.filters.min_weight > 0) &&
                " that passes the verdict and weight filters"}:{" "}
              {Object.entries(data.shares)
                .map(([name, share]) => `${name} ${percent(share)}`)
                .join(", ")}
              .
            </p>
          </div>
          <aside>
            {from &&
              to &&
              (route && route !== `${trackOf(from)} to ${trackOf(to)}` ? (
                <NoEdges why={`None is on the route ${route}.`} />
              ) : (
                <LinkEdges source={from} target={to} verdict={verdict} min_weight={least} />
              ))}
            {node && <ConceptFeatures node={node} />}
            <Links links={data.links} />
            <SavedViews />
          </aside>
        </div>
      )}
    </>
  );
}
