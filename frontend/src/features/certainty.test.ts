import { expect, test } from "vitest";

import type { Schemas } from "../api/client";
import { certainty } from "./certainty";

const BARE = { label: "A", score: null, category: null, kind: null, plain: null, measurement: null };
const GOOD = { fit: 0.934, background: 0.02, specificity: 0.6, f1: 0.7, sites: 400, clusters: 14, scored_on: null };

function ofMeasured(changes: Partial<Schemas["Measurement"]>) {
  return certainty("measured", [{ ...BARE, origin: "measured", measurement: { ...GOOD, ...changes } }]);
}

test("a measured label gives its fit, its background and its clusters", () => {
  expect(ofMeasured({}).verdict).toBe("Well supported");
  expect(ofMeasured({}).reason).toMatch(/14 unrelated groups.*93% of its strongest sites.*2% of all/);
});

test("few clusters, a poor fit and a label that is true of most sites each lower the verdict", () => {
  expect(ofMeasured({ clusters: 2 }).verdict).toBe("Fairly well supported");
  expect(ofMeasured({ fit: 0.6 }).verdict).toBe("Tentative");
  expect(ofMeasured({ background: 0.8 }).verdict).toBe("Tentative");
});

test("an edit or a language model's label never borrows the measured label's score", () => {
  const labels = [
    { ...BARE, origin: "measured", measurement: GOOD },
    { ...BARE, origin: "model:some", score: 0.75 },
  ];
  expect(certainty("edited", labels).verdict).toBe("Not tested");
  expect(certainty("model:some", labels).reason).toMatch(/language model \(some\).*75% accuracy/);
});
