import { useMutation } from "@tanstack/react-query";

import { Alert } from "../components/Alert";
import { MAX_NODES, type Arranged } from "./arrangement";

export type Direction = "in" | "out";

const ADDED = 5;

interface Props {
  arranged: Arranged;
  /** The far ends of some nodes' edges, strongest first. */
  neighbours: (nodes: string[], direction: Direction) => Promise<string[]> | string[];
}

function Expansion({ arranged: { arrangement, chosen, add }, neighbours }: Props) {
  const { nodes } = arrangement;
  const situation = `${chosen.join()} ${nodes.join()}`;
  const search = useMutation({
    async mutationFn({ direction }: { direction: Direction; situation: string }) {
      const ends = new Set(await neighbours(chosen, direction));
      return [...ends].filter((id) => !nodes.includes(id)).slice(0, ADDED);
    },
  });
  const isFull = nodes.length >= MAX_NODES;
  // What the last search found is true only of the choice and the graph that it was made in.
  const isCurrent = search.variables?.situation === situation;
  const button = (direction: Direction, words: string) => (
    <button
      type="button"
      disabled={isFull || search.isPending}
      onClick={() => search.mutate({ direction, situation }, { onSuccess: (found) => found.length > 0 && add(found) })}
    >
      Expand {words}
    </button>
  );
  return (
    <>
      {button("in", "upstream")}
      {button("out", "downstream")}
      <span className="muted remark" role="status">
        {isFull && `A graph holds up to ${MAX_NODES} features. Remove some to expand it further.`}
        {search.isPending && "Expanding…"}
        {isCurrent &&
          search.data?.length === 0 &&
          `No other edge leads ${search.variables?.direction === "in" ? "upstream" : "downstream"}.`}
      </span>
      <Alert error={isCurrent && search.error} />
    </>
  );
}

/** Expand, pin, remove, name and group the chosen nodes. */
export function NodeActions(props: Props) {
  const { arrangement, chosen, change } = props.arranged;
  const others = (ids: string[]) => ids.filter((id) => !chosen.includes(id));
  const allPinned = chosen.every((id) => arrangement.pinned.includes(id));
  const group = arrangement.groups.find(({ members }) => members.some((id) => chosen.includes(id)));
  const regroup = (added: typeof arrangement.groups) =>
    change(({ groups }) => ({
      groups: [...groups.map(({ name, members }) => ({ name, members: others(members) })), ...added],
    }));
  return (
    <form
      className="controls graph-tools"
      action={(form) => regroup([{ name: String(form.get("name")).trim(), members: chosen }])}
    >
      <Expansion {...props} />
      <button
        type="button"
        onClick={() => change(({ pinned }) => ({ pinned: [...others(pinned), ...(allPinned ? [] : chosen)] }))}
      >
        {allPinned ? "Unpin" : "Pin"}
      </button>
      <button type="button" onClick={() => change(({ nodes }) => ({ nodes: others(nodes) }))}>
        Remove
      </button>
      <span className="saving">
        <input
          key={chosen.join()}
          type="text"
          name="name"
          aria-label="Name in this view"
          placeholder="Name in this view"
          required
          pattern=".*\S.*"
          title="A name needs more than spaces."
          maxLength={200}
          defaultValue={group?.name}
        />
        <button>{chosen.length > 1 ? "Group" : "Name"}</button>
        {group && (
          <button type="button" onClick={() => regroup([])}>
            {chosen.length > 1 ? "Ungroup" : "Unname"}
          </button>
        )}
      </span>
    </form>
  );
}
