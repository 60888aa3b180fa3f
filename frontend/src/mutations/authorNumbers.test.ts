import { expect, test } from "vitest";

import { variantReadings } from "./authorNumbers";

const SEQUENCE = "MKAAFG";
const from = (first: number) =>
  [...SEQUENCE].map((_, at) => ({ position: at + 1, chain: "A", number: first + at, insertion: "", observed: true }));
const variants = (text: string, first: number) =>
  variantReadings(text, SEQUENCE, from(first)).map((one) => one.variant);

test("author numbers become positions, in every spelling", () => {
  expect(variantReadings(" f155a", SEQUENCE, from(151))).toEqual([{ variant: "F5A", title: "F5A (author's F155A)" }]);
  expect(variants("p.Lys152_Ala153insGlnSer:G156del", 151)).toEqual(["p.Lys2_Ala3insGlnSer:G6del"]);
});

test("positions stay, and so does a variant that fits neither way", () => {
  expect(variants("F5A", 151)).toEqual(["F5A"]);
  expect(variants("F5A", 1)).toEqual(["F5A"]);
  expect(variants("W155A", 151)).toEqual(["W155A"]);
  expect(variantReadings("F155A", SEQUENCE)).toEqual([{ variant: "F155A", title: "F155A" }]);
});

test("a variant that fits both ways has two readings", () => {
  expect(variants("A4G", 2)).toEqual(["A4G", "A3G"]);
});
