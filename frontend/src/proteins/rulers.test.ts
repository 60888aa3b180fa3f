import { expect, test } from "vitest";

import { rulersOf, typedPosition } from "./rulers";

const numbered = (numbers: (number | null)[]) =>
  numbers.map((number, at) => ({ position: at + 1, chain: "A", number, insertion: "", observed: true }));
const from = (first: number, length: number) => Array.from({ length }, (_, at) => first + at);

test("the author's ruler ticks at round author numbers, and is left out where it would repeat the positions", () => {
  expect(rulersOf(30, 3, numbered([null, ...from(2, 29)]))).toHaveLength(1);
  expect(rulersOf(30, 3, numbered(from(148, 30)))[1]).toEqual({
    title: "Author's number, chain A",
    ticks: [
      { position: 3, label: "150" },
      { position: 13, label: "160" },
      { position: 23, label: "170" },
    ],
  });
});

test("a jump in the numbering does not crowd its ticks", () => {
  const ticks = rulersOf(30, 3, numbered([...from(1, 10), ...from(1000, 20)]))[1]?.ticks;
  expect(ticks?.map(({ label }) => label)).toEqual(["10", "1010"]);
});

test("a typed number is a position, or an author's number with its insertion code", () => {
  const numbering = numbered([-1, 128, 128]).map((row) => (row.position === 3 ? { ...row, insertion: "B" } : row));
  expect(["-1", "128", " 128b", "2"].map((text) => typedPosition(text, 3, numbering))).toEqual([1, 2, 3, undefined]);
  expect(["3", "4", "0", "2B"].map((text) => typedPosition(text, 3))).toEqual([3, undefined, undefined, undefined]);
});
