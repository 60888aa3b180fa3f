import { expect, test } from "vitest";

import { count, number, percent, probability, signed } from "./format";

test("numbers have three significant digits, and a true minus sign", () => {
  expect([1234.5, 0.012345].map(number)).toEqual(["1,230", "0.0123"]);
  expect([-2.5, 2.5].map(signed)).toEqual(["−2.5", "+2.5"]);
});

test("only a perfect share reads 100%", () => {
  expect([0.098, 0.994, 0.996, 1].map(percent)).toEqual(["9.8%", "99%", ">99%", "100%"]);
});

test("a probability is never shown as certain", () => {
  expect([0.473, 0.999].map(probability)).toEqual(["0.47", ">0.99"]);
});

test("a count agrees with its noun", () => {
  expect([0, 1, 3928].map((value) => count(value, "edge"))).toEqual(["0 edges", "1 edge", "3,928 edges"]);
});
