import { expect, test } from "vitest";

import { couldBeName, isNamedBy } from "./names";

test.each(["Ras", "insulin", "carbonic anhydrase", "Insulin-like", "phosphoribosyltransferase"])(
  "%s could be a name",
  (text) => {
    expect(couldBeName(text)).toBe(true);
  },
);

test.each(["INS_HUMAN", "AF-P01308-F1", "1UBQ_A", "pdb_00001ubq", "P01308-2", ">a\nRAS", "MQIFVKTLTGKTITLEVEPS", ""])(
  "%j is not searched for as one",
  (text) => {
    expect(couldBeName(text)).toBe(false);
  },
);

test("a name is matched at the start of its words", () => {
  const names = ["GTPase HRas", "Ras-related protein", "RASA1", "Triosephosphate isomerase", "Hevea brasiliensis"];
  expect(names.filter((name) => isNamedBy("ras", { id: "P1", name }))).toEqual(names.slice(0, 3));
  expect(isNamedBy("hras gtpase", { id: "P1", name: "P1 GTPase HRas" })).toBe(true);
  expect(isNamedBy("kras gtpase", { id: "P1", name: "P1 GTPase HRas" })).toBe(false);
});
