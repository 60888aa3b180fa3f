/** Which nodes a graph shows, and how they are pinned and grouped. It lives in the URL. */
import { useMemo } from "react";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";

export type Arrangement = Schemas["Arrangement"];

export const MAX_NODES = 400;

export function asQuery({ nodes, pinned, groups }: Arrangement) {
  const present = (id: string) => nodes.includes(id);
  const kept = groups
    .map(({ name, members }) => ({ name, members: members.filter(present) }))
    .filter(({ members }) => members.length);
  return {
    nodes: nodes.join(),
    pinned: pinned.filter(present).join(),
    groups: kept.map(({ name, members }) => `${members.join()}:${name}`).join("\n"),
  };
}

const list = (text = "") => text.split(",").filter(Boolean);

export function fromQuery(nodes?: string, pinned?: string, groups = ""): Arrangement {
  const lines = [...groups.matchAll(/^([^:\n]+):(.*)$/gm)];
  return {
    nodes: [...new Set(list(nodes))],
    pinned: list(pinned),
    groups: lines.map(([, members, name = ""]) => ({ name, members: list(members) })),
  };
}

/** `atFirst` are the nodes to show while the URL names none. */
export function useArrangement(atFirst: string[] = []) {
  const view = useView();
  const nodes = view.get("nodes") ?? atFirst.join();
  const pinned = view.get("pinned");
  const groups = view.get("groups");
  const arrangement = useMemo(() => fromQuery(nodes, pinned, groups), [nodes, pinned, groups]);

  /** It starts from the address as it is now, since a change may come long after the render that asked for it. */
  function change(changes: (now: Arrangement) => Partial<Arrangement>) {
    const query = new URLSearchParams(location.search);
    const now = fromQuery(query.get("nodes") || atFirst.join(), query.get("pinned") ?? "", query.get("groups") ?? "");
    view.set(asQuery({ ...now, ...changes(now) }));
  }
  return {
    arrangement,
    chosen: list(view.get("chosen")).filter((id) => arrangement.nodes.includes(id)),
    change,
    choose: (ids: string[]) => view.set({ chosen: [...new Set(ids)].join() }, true),
    add: (ids: string[]) => change((now) => ({ nodes: [...new Set([...now.nodes, ...ids])].slice(0, MAX_NODES) })),
  };
}

export type Arranged = ReturnType<typeof useArrangement>;
