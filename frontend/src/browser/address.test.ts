import { expect, test } from "vitest";

import { addressOf, changedQuery } from "./address";

test("a change keeps the rest of the query, and an empty value removes its name", () => {
  const query = changedQuery("?atlas=a&q=helix&offset=50&map=on", { q: "sheet", offset: undefined, map: "" });
  expect(String(query)).toBe("atlas=a&q=sheet");
});

test("an address with nothing to say has no question mark", () => {
  expect(addressOf("/features", { atlas: undefined, q: "" })).toBe("/features");
});

test("a user's text stays one value", () => {
  const text = "a&atlas=b #c=é\n";
  const { searchParams } = new URL(addressOf("/features", { q: text }), "http://localhost");
  expect([...searchParams]).toEqual([["q", text]]);
});
