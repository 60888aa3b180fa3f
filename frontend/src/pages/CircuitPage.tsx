import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useAtlases, useFlow, useLinkEdges } from "../api/hooks";
import { EdgeTags, WeightLink } from "../components/EdgeList";
import { FeatureLink } from "../components/FeatureLink";
import { Filter } from "../components/Filter";
import { FlowChart, nodeKey } from "../components/FlowChart";
import { Pending } from "../components/Pending";
import { count, number, percent } from "../format";
import { useView } from "../view";

type Verdict = Schemas["Edge"]["verdict"];

const LISTED = 10;

function LinkEdges({ source, target, verdict }: { source: string; target: string; verdict?: Verdict }) {
  const { data, error } = useLinkEdges({ source, target, verdict });
  if (!data) return <Pending error={error} what="edges" />;
  return (
    <section aria-label="Edges of the link">
      <h2>Its edges <small>heaviest {data.items.length} of {data.total}</small></h2>
      <table>
        <tbody>
          {data.items.map((edge) => (
            <tr key={edge.source + edge.target}>
              <td>
                <FeatureLink id={edge.source} /> {edge.source_label}
                <br />→ <FeatureLink id={edge.target} /> {edge.target_label} <EdgeTags edge={edge} />
              </td>
              <td className="number"><WeightLink edge={edge} /></td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Links({ links }: { links: Schemas["Link"][] }) {
  const view = useView();
  const node = view.get("node");
  const own = links.filter(({ source, target }) => !node || nodeKey(source) === node || nodeKey(target) === node);
  const [, track = "", block = "", concept = ""] = node?.match(/^(\w+)\.(\d+):(.*)/) ?? [];
  return (
    <section aria-label="Heaviest links">
      <h2>
        Heaviest links {node && <small>of {concept}: <Link to={view.to("/features", { track, block, ...(concept === "unexplained" ? { q: concept } : { concept }) })}>its features</Link></small>}
      </h2>
      <table className="choices">
        <tbody>
          {own.slice(0, LISTED).map((link) => {
            const [from, to] = [nodeKey(link.source), nodeKey(link.target)];
            return (
              <tr key={from + to}>
                <td>
                  <button aria-pressed={from === view.get("from") && to === view.get("to")} title={`${from} → ${to}`} onClick={() => view.set({ from, to })}>
                    <span className={link.source.track}>{from.replace(":", " ")}</span>
                    <br />→ <span className={link.target.track}>{to.replace(":", " ")}</span>
                  </button>
                </td>
                <td className="number">{number(link.weight)}</td>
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
  const [verdict, from, to] = [view.get("verdict") as Verdict | undefined, view.get("from"), view.get("to")];
  const { data, error } = useFlow({ route: view.get("route"), verdict });
  const shown = Number(view.get("shown") ?? 150);
  return (
    <>
      <title>Circuit · foldlens</title>
      <h1>Circuit</h1>
      <p className="muted">
        Edges, summed by concept from block to block. Choose a concept to see its links, and a link to see its edges.
        {circuit && ` This atlas has ${count(circuit.edges, "edge")}, into ${circuit.targets.toLocaleString("en")} of the ${count(circuit.possible_targets, "feature")} that could be traced.`}
      </p>
      <div className="controls">
        <Filter name="Route" options={Object.keys(data?.shares ?? {})} />
        <Filter name="Verdict" options={["supported", "unsupported", "no claim"]} />
        <label>
          Links drawn <input type="range" min={25} max={700} step={25} value={shown} onChange={({ target }) => view.set({ shown: target.value }, true)} />
        </label>
        <a href={view.to("/api/export/edges.csv")}>All edges, as CSV</a>
      </div>
      {!data ? (
        <Pending error={error} what="the circuit" />
      ) : data.links.length === 0 ? (
        <p className="state">No edge fits. Try fewer filters, or trace the atlas with `foldlens trace`.</p>
      ) : (
        <div className="split">
          <div>
            <FlowChart links={data.links} shown={shown} chosen={view.get("node")} onChoose={(node) => view.set({ node, from: undefined, to: undefined })} />
            <p className="muted">
              Area and width are summed absolute weight, on a log scale; a link has its source's hue. Of the weight into
              each track: {Object.entries(data.shares).map(([route, share]) => `${route} ${percent(share)}`).join(", ")}.
            </p>
          </div>
          <aside>
            {from && to && <LinkEdges source={from} target={to} verdict={verdict} />}
            <Links links={data.links} />
          </aside>
        </div>
      )}
    </>
  );
}
