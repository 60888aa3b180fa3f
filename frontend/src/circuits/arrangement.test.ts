import { expect, test } from "vitest";

import { asQuery, fromQuery } from "./arrangement";

const NODES = ["single.0.1", "pair.2.7", "pair.4.3"];

test("an arrangement comes back whole from its URL, whatever its groups are called", () => {
  const groups = [
    { name: "in: puts, <b>", members: ["single.0.1", "pair.2.7"] },
    { name: "out", members: ["pair.4.3"] },
  ];
  const arrangement = { nodes: NODES, pinned: ["pair.2.7"], groups };
  const query = asQuery(arrangement);
  expect(fromQuery(query.nodes, query.pinned, query.groups)).toEqual(arrangement);
});

test("a removed feature leaves its pin and its group", () => {
  const query = asQuery({ nodes: ["pair.4.3"], pinned: NODES, groups: [{ name: "gone", members: ["pair.2.7"] }] });
  expect(query).toEqual({ nodes: "pair.4.3", pinned: "pair.4.3", groups: "" });
});

test("a feature that an address repeats is shown once", () => {
  expect(fromQuery("pair.4.3,,pair.4.3").nodes).toEqual(["pair.4.3"]);
});
