import { expect, test } from "vitest";

import type { Arrangement } from "./arrangement";
import { layOut, type Drawing } from "./layout";

type Weighted = [source: string, target: string, weight: number][];

function laidOut(weighted: Weighted, groups: Arrangement["groups"] = [], direction: Drawing["direction"] = "across") {
  const ids = [...new Set(weighted.flatMap(([source, target]) => [source, target]))];
  const drawing: Drawing = {
    direction,
    nodes: ids.map((id) => {
      const [hue = "", block] = id.split(".");
      return { id, label: id, hue, depth: Number(block), band: hue === "pair" ? 1 : 0 };
    }),
    edges: weighted.map(([source, target, weight]) => ({ source, target, weight, unit: target.replace(/\.\d+$/, "") })),
    depthName: String,
  };
  return layOut(drawing, { nodes: ids, pinned: [], groups });
}

test("blocks run from left to right, and the single track lies above the pair track", () => {
  const { boxes, names } = laidOut([
    ["pair.2.1", "pair.10.1", 1],
    ["single.2.1", "single.10.1", 1],
  ]);
  const at = (id: string) => boxes.find(({ title }) => title === id) ?? expect.unreachable();
  expect(names.map(({ name }) => name)).toEqual(["2", "10"]);
  expect(at("pair.2.1").x).toBeLessThan(at("pair.10.1").x);
  expect(at("single.10.1").y).toBeLessThan(at("pair.2.1").y);
});

test.each([3, 40])("no two of a column's %i boxes overlap, and all are in the picture", (size) => {
  const { boxes, shape, height } = laidOut(
    Array.from({ length: size }, (_, at) => ["single.0.0", `${at % 2 ? "pair" : "single"}.2.${at}`, 1]),
  );
  const tops = boxes
    .filter(({ depth }) => depth === 2)
    .map(({ y }) => y)
    .toSorted((a, b) => a - b);
  expect(tops).toHaveLength(size);
  tops.forEach((top, at) => expect(top + shape.height).toBeLessThanOrEqual(tops[at + 1] ?? height));
});

test("a box goes level with its source", () => {
  const { curves } = laidOut([
    ["pair.0.1", "pair.4.9", 1],
    ["pair.0.2", "pair.2.2", 1],
    ["pair.0.1", "pair.2.1", 1],
  ]);
  for (const { from, to } of curves.filter(({ unit }) => unit === "pair.2")) expect(to.y).toBe(from.y);
});

test("a group adds the weights into one tap, and keeps other taps apart", () => {
  const members = ["pair.2.1", "pair.2.2", "single.2.1", "pair.4.1"];
  const weights = [300, -100, 2, 50];
  const { curves } = laidOut(
    members.map((target, at) => ["single.0.1", target, weights[at] ?? 0]),
    [{ name: "all", members }],
  );
  expect(curves.map(({ unit, weight }) => [unit, weight])).toEqual([
    ["pair.2", 200],
    ["single.2", 2],
    ["pair.4", 50],
  ]);
  expect(new Set(curves.map(({ path }) => path)).size).toBe(3);
});

test("a tap's units do not change its curves' widths", () => {
  const widths = (unit: number) =>
    laidOut([
      ["single.0.1", "single.2.1", 2],
      ["single.0.1", "pair.2.1", 4 * unit],
      ["single.0.1", "pair.2.2", unit],
    ]).curves.map(({ width }) => width);
  expect(widths(1000)).toEqual(widths(1));
  expect(widths(1)[1]).toBeGreaterThan(widths(1)[2] ?? Infinity);
});

test.each(["across", "down"] as const)("a group over several blocks leaves every curve running %s", (direction) => {
  const members = ["pair.0.1", "pair.4.1"];
  const chain: Weighted = [
    ["pair.0.1", "pair.2.1", 1],
    ["pair.2.1", "pair.4.1", 1],
  ];
  const { boxes, curves } = laidOut(chain, [{ name: "ends", members }], direction);
  const axis = direction === "down" ? "y" : "x";
  expect(curves.map(({ from, to }) => from[axis] < to[axis])).toEqual([true, true]);
  expect(boxes.filter(({ label }) => label === "ends").map(({ title, group }) => [title, group])).toEqual(
    members.map((id) => [id, members]),
  );
});
