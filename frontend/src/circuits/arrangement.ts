/** Which features a graph shows, and how they are pinned and grouped. It lives in the URL. */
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

export function useArrangement() {
  const view = useView();
  const nodes = view.get("nodes");
  const pinned = view.get("pinned");
  const groups = view.get("groups");
  const arrangement = useMemo(() => fromQuery(nodes, pinned, groups), [nodes, pinned, groups]);
  const chosen = list(view.get("chosen")).filter((id) => arrangement.nodes.includes(id));
  const change = (changes: Partial<Arrangement>) => view.set(asQuery({ ...arrangement, ...changes }));
  return {
    arrangement,
    chosen,
    change,
    choose: (ids: string[]) => view.set({ chosen: [...new Set(ids)].join() }, true),
    add: (ids: string[]) => change({ nodes: [...new Set([...arrangement.nodes, ...ids])].slice(0, MAX_NODES) }),
  };
}
