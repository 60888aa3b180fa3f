import { expect, test } from "vitest";

import { describeLikelihood, editedResidues, partnersOf } from "./differences";

function edited(original: string, changed: string, theirs: (number | undefined)[] = []) {
  const pairs = theirs.flatMap((position, at) => (position ? [[at + 1, position]] : []));
  const [forward, back] = partnersOf(original, changed, pairs);
  return [editedResidues(original, changed, forward), editedResidues(changed, original, back)];
}

test("a substitution marks its own residue", () => {
  expect(edited("MKAFG", "MKAWG")).toEqual([[3], [3]]);
});

test("a deletion marks what goes, and the two residues that it joins", () => {
  expect(edited("MKAFG", "MKFG", [1, 2, undefined, 3, 4])).toEqual([[2], [1, 2]]);
  expect(edited("MKAFG", "KAFG", [undefined, 1, 2, 3, 4])).toEqual([[0], [0]]);
});

test("a log-likelihood ratio is said as a ratio of likelihoods", () => {
  expect(describeLikelihood({ variant: "F6A", llr: -Math.log(200) })).toContain("200 times less likely");
  expect(describeLikelihood({ variant: "F6A", llr: Math.log(3) })).toContain("3 times more likely");
  expect(describeLikelihood({ variant: "F6A", llr: -0.1 })).toContain("about as likely");
});
