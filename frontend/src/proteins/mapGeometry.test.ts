import { expect, test } from "vitest";

import { contactChance, contactsOf, pairNear, squaresOf } from "./mapGeometry";

const contacts = { i: [10, 10, 10, 2], j: [200, 12, 90, 10], values: [0.9, 0.9, 0.3, 0.6] };

test("a pointer near a contact means that contact, on either side of the diagonal, and otherwise its own cell", () => {
  const squares = squaresOf({ length: 400, contacts });
  expect(pairNear(squares, 12.2, 197.4, 5)).toEqual([9, 199]);
  expect(pairNear(squares, 197.4, 12.2, 5)).toEqual([199, 9]);
  expect(pairNear(squares, 50.7, 300.2, 5)).toEqual([50, 300]);
});

test("a residue's contacts are the likely ones that are far away in sequence", () => {
  expect(contactsOf(contacts, 9)).toEqual([1, 199]);
  expect(contactChance(contacts, [199, 9])).toBe(0.9);
  expect(contactChance(contacts, [3, 199])).toBeUndefined();
});
