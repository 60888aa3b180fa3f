import { expect, test } from "vitest";

import { dotBeside, layOutFlow, linksToDraw, nodeKey } from "./flow";

const link = (from: string, block: number, to: string, share: number) => ({
  source: { track: "pair", block, concept: from },
  target: { track: "pair", block: block + 2, concept: to },
  weight: share,
  share,
  signed: share,
  edges: 1,
});
const LINKS = [
  link("Early", 2, "Late", 0.9),
  link("Early", 0, "Early", 0.8),
  link("Early", 0, "Rare", 0.2),
  link("Rare", 2, "Rare", 0.1),
];

test("every concept draws links when it is chosen, however weak they are", () => {
  const keys = [...layOutFlow(LINKS).byKey.keys()];
  expect(keys.map((key) => linksToDraw(LINKS, 1, key).length)).toEqual([1, 1, 1, 1, 1]);
  expect(linksToDraw(LINKS, 2).map(({ target }) => nodeKey(target))).toEqual(["pair.4:Late", "pair.2:Early"]);
});

test("concepts run from early to late, and the arrow keys follow rows and columns", () => {
  const layout = layOutFlow(LINKS);
  expect(layout.bands[0]?.rows.map(({ concept }) => concept)).toEqual(["Early", "Rare", "Late"]);
  const start = layout.byKey.get("pair.2:Early") ?? expect.unreachable();
  const reached = ["ArrowLeft", "ArrowDown", "ArrowUp"].map((key) => dotBeside(layout, start, key)?.key);
  expect(reached).toEqual(["pair.0:Early", "pair.2:Rare", undefined]);
});
