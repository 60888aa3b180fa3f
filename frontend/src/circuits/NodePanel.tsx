import type { Schemas } from "../api/client";
import { Alert } from "../components/Alert";
import { FeatureLink } from "../features/FeatureLink";
import { useArrangement } from "./arrangement";
import { EdgeTable } from "./EdgeList";
import { useNeighbours } from "./queries";
import { heaviestInTurn } from "./weights";

const ADDED = 5;
const LISTED = 8;

/** What can be done with the chosen features. */
export function NodePanel({ graph }: { graph: Schemas["GraphReply"] }) {
  const { arrangement, chosen, change, add } = useArrangement();
  const { nodes, pinned, groups } = arrangement;
  const neighbours = useNeighbours();
  if (chosen.length === 0)
    return (
      <p className="muted">Choose a feature to expand, pin or name it. Hold Shift to choose several, and group them.</p>
    );
  const others = (ids: string[]) => ids.filter((id) => !chosen.includes(id));
  const allPinned = chosen.every((id) => pinned.includes(id));
  const ungrouped = groups.map(({ name, members }) => ({ name, members: others(members) }));
  const group = groups.find(({ members }) => members.some((id) => chosen.includes(id)));
  const expand = (direction: "in" | "out") =>
    neighbours.mutate(
      { features: chosen, direction, known: nodes, most: ADDED },
      { onSuccess: (found) => found.length > 0 && add(found) },
    );
  const edges = graph.edges.filter(({ source, target }) => chosen.includes(source) || chosen.includes(target));
  return (
    <section aria-label="Chosen features">
      {graph.nodes
        .filter(({ id }) => chosen.includes(id))
        .map(({ id, label }) => (
          <h2 key={id}>
            <FeatureLink id={id} /> {label}
          </h2>
        ))}
      <div className="controls">
        <button disabled={neighbours.isPending} onClick={() => expand("in")}>
          Expand upstream
        </button>
        <button disabled={neighbours.isPending} onClick={() => expand("out")}>
          Expand downstream
        </button>
        <button onClick={() => change({ pinned: allPinned ? others(pinned) : [...others(pinned), ...chosen] })}>
          {allPinned ? "Unpin" : "Pin"}
        </button>
        <button onClick={() => change({ nodes: others(nodes) })}>Remove</button>
      </div>
      {neighbours.data?.length === 0 && (
        <p className="muted" role="status">
          No other edge leads that way.
        </p>
      )}
      <Alert error={neighbours.error} />
      <form
        key={chosen.join()}
        className="controls"
        action={(form) => change({ groups: [...ungrouped, { name: String(form.get("name")), members: chosen }] })}
      >
        <input
          type="text"
          name="name"
          aria-label="Name in this view"
          placeholder="Name in this view"
          required
          maxLength={200}
          defaultValue={group?.name}
        />
        <button>{chosen.length > 1 ? "Group" : "Name"}</button>
        {group && (
          <button type="button" onClick={() => change({ groups: ungrouped })}>
            {chosen.length > 1 ? "Ungroup" : "Unname"}
          </button>
        )}
      </form>
      {edges.length > 0 && <EdgeTable edges={heaviestInTurn(edges).slice(0, LISTED)} />}
    </section>
  );
}
