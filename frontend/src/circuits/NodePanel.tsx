import type { Schemas } from "../api/client";
import { FeatureLink } from "../features/FeatureLink";
import type { Arranged } from "./arrangement";
import { EdgeTable } from "./EdgeList";
import { NodeActions } from "./NodeActions";
import { useNeighbours } from "./queries";

const NAMED = 6;
const LISTED = 8;

/** The chosen features of the circuit's graph. */
export function NodePanel({ graph, arranged }: { graph: Schemas["GraphReply"]; arranged: Arranged }) {
  const { chosen } = arranged;
  const neighbours = useNeighbours();
  if (chosen.length === 0)
    return (
      <p className="muted">Choose a feature to expand, pin or name it. Hold Shift to choose several, and group them.</p>
    );
  const edges = graph.edges.filter(({ source, target }) => chosen.includes(source) || chosen.includes(target));
  return (
    <section aria-label="Chosen features">
      {graph.nodes
        .filter(({ id }) => chosen.includes(id))
        .slice(0, NAMED)
        .map(({ id, label }) => (
          <h2 key={id}>
            {label} <FeatureLink id={id} />
          </h2>
        ))}
      {chosen.length > NAMED && <p className="muted">and {chosen.length - NAMED} more</p>}
      <NodeActions arranged={arranged} neighbours={neighbours} />
      {edges.length > 0 && <EdgeTable edges={edges.slice(0, LISTED)} />}
    </section>
  );
}
