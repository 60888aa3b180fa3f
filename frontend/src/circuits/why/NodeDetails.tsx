import { Link } from "react-router";

import { useView } from "../../browser/view";
import { Alert } from "../../components/Alert";
import { WriteButton } from "../../components/WriteButton";
import { FeatureLink } from "../../features/FeatureLink";
import type { Arranged } from "../arrangement";
import { NodeActions } from "../NodeActions";
import { useGraph } from "../queries";
import { figureOf, neighboursOf, nodeWords, siteName, unitOf, type Graph, type GraphNode } from "./drawing";
import type { Trials } from "./Trials";

const AMINO_ACIDS = [..."ACDEFGHIKLMNPQRSTVWY"];

function describeEffect(graph: Graph, { kind, attribution, measured, parts }: GraphNode) {
  if (kind === "remainder") {
    const shares = Object.entries(parts).map(([name, share]) => `${name} ${figureOf(share)}`);
    return `What this row gives beyond the graph's own nodes, in ${unitOf(graph)}: ${shares.join(", ")}.`;
  }
  const real = measured === null ? "not measured" : `measured ${figureOf(measured)}`;
  const without = kind === "residue" ? "when it is mutated" : "without it";
  return `The outcome's loss in ${unitOf(graph)} ${without}: predicted ${figureOf(attribution)}, ${real}.`;
}

function Description({ graph, node }: { graph: Graph; node: GraphNode }) {
  const view = useView();
  const [site] = node.sites;
  const about = { protein: view.get("protein"), submission: view.get("submission") };
  return (
    <>
      <h2>
        {node.kind === "feature" ? nodeWords(node) : node.label} {node.feature && <FeatureLink id={node.feature} />}
      </h2>
      <p>
        {node.description && `${node.description}. `}
        {describeEffect(graph, node)} <span className="muted">{node.note}</span>{" "}
        {node.feature && site && (
          <Link to={view.to("/why", { ...about, feature: node.feature, at: site.join("-") })}>
            Why does it fire at {siteName(graph.sequence, site)}?
          </Link>
        )}
      </p>
    </>
  );
}

function Clamp({ node, trials }: { node: GraphNode; trials: Trials }) {
  const known = useGraph([node.id]).data?.nodes.find(({ id }) => id === node.id);
  const strongest = known && Number(known.max.toPrecision(3));
  return (
    <form action={(form) => trials.clamp(node, Number(form.get("value")))}>
      <WriteButton>Clamp</WriteButton>
      <label title="Its activation at this node's sites. At first, the strongest that the atlas has seen.">
        to{" "}
        <input
          key={strongest}
          type="number"
          name="value"
          aria-label="Clamp to"
          required
          step="any"
          defaultValue={strongest}
        />
      </label>
    </form>
  );
}

function Mutate({ sequence, positions, trials }: { sequence: string; positions: number[]; trials: Trials }) {
  return (
    <form action={(form) => trials.mutate(`${form.get("residue")}${form.get("to")}`)}>
      <WriteButton>Mutate</WriteButton>
      <select name="residue" aria-label="Residue to mutate">
        {positions.map((position) => (
          <option key={position}>{siteName(sequence, [position])}</option>
        ))}
      </select>
      <label>
        to{" "}
        <select name="to" aria-label="Mutate to" defaultValue={sequence[(positions[0] ?? 1) - 1] === "A" ? "G" : "A"}>
          {AMINO_ACIDS.map((letter) => (
            <option key={letter}>{letter}</option>
          ))}
        </select>
      </label>
    </form>
  );
}

/** The chosen nodes of an attribution graph: what they are, and what can be done to them. */
export function NodeDetails({ graph, arranged, trials }: { graph: Graph; arranged: Arranged; trials: Trials }) {
  const nodes = graph.nodes.filter(({ id }) => arranged.chosen.includes(id));
  const features = nodes.filter(({ feature }) => feature);
  const positions = [...new Set(nodes.flatMap(({ sites }) => sites.flat()))];
  const [first, second] = nodes;
  if (!first) return null;
  return (
    <section className="why-node" aria-label="Chosen nodes">
      <button className="close" onClick={() => arranged.choose([])}>
        Close
      </button>
      {second ? (
        <h2>
          {nodes.length} nodes <small>{nodes.map(({ id }) => id).join(", ")}</small>
        </h2>
      ) : (
        <Description graph={graph} node={first} />
      )}
      <div key={arranged.chosen.join()} className="controls trial-forms">
        {features.length > 0 && (
          <WriteButton
            className="primary"
            title="Take it out at its sites, and fold again"
            onClick={() => trials.ablate(features)}
          >
            Ablate
          </WriteButton>
        )}
        {first.feature && !second && <Clamp node={first} trials={trials} />}
        {positions.length > 0 && <Mutate sequence={graph.sequence} positions={positions} trials={trials} />}
        <span className="muted" role="status">
          {trials.isSending && "Sending…"}
        </span>
        <Alert error={trials.error} />
      </div>
      <NodeActions arranged={arranged} neighbours={(chosen, direction) => neighboursOf(graph, chosen, direction)} />
    </section>
  );
}
