import { expect, test } from "vitest";

import { callAt, targetOf, type Call } from "./address";

test.each([
  [{ contact: "7-20" }, { contact: [7, 20] }],
  [
    { feature: "pair.4.1", at: "7-20" },
    { feature: "pair.4.1", site: [7, 20] },
  ],
  [{ feature: "single.4.1" }, { feature: "single.4.1" }],
  [{ site: "7", type: "active_site" }, { around: [7] }],
  [{ around: "7-9" }, { around: [7, 8, 9] }],
])("%o asks for %o", (address, target) => {
  expect(targetOf(address, 30)).toEqual(target);
});

test.each([
  [{ contact: "7" }, "cannot be read"],
  [{ contact: "7-x" }, "cannot be read"],
  [{ site: "0" }, "from 1 to 30"],
  [{ around: "1-999999999" }, "from 1 to 30"],
])("%o is refused", (address, cause) => {
  expect(() => targetOf(address, 30)).toThrow(cause);
});

test("a site that a sparse detector calls is asked about through its contacts", () => {
  const calls = [
    { type: "transmembrane", start: 3, end: 5, partner: null, remainder: null },
    { type: "disulfide", start: 4, end: 4, partner: 20, remainder: null },
  ] as Call[];
  const target = (type: string) => {
    const address = { protein: "P", site: "4", type };
    return targetOf(address, 30, callAt(address, calls));
  };
  expect(target("disulfide")).toEqual({ contact: [4, 20] });
  expect(target("transmembrane")).toEqual({ around: [3, 4, 5] });
});

test("a head's call is one question, at whichever of its positions it is asked", () => {
  const call = { type: "zinc_finger", start: 3, end: 25, remainder: 0 } as Call;
  const address = { protein: "P", site: "9", type: "zinc_finger" };
  expect(targetOf(address, 30, callAt(address, [call]))).toEqual({ call: { type: "zinc_finger", position: 3 } });
});
