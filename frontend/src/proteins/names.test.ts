import { expect, test } from "vitest";

import { couldBeName } from "./names";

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
