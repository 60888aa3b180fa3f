/** A feature as one protein's page shows it. */
import type { Schemas } from "../api/client";
import { percent } from "../format";
import type { Spot } from "../proteins/selection";

export type FeatureRow = Pick<Schemas["RankedFeature"], "id" | "label" | "max" | "atlas_max"> &
  Partial<Schemas["RankedFeature"]>;

export const isNamed = ({ label }: { label: string }) => label !== "unexplained";
export const featureName = (feature: { label: string }) => (isNamed(feature) ? feature.label : "Unnamed feature");

/** Otherwise in the order given. */
export const namedFirst = <Row extends FeatureRow>(rows: Row[]) =>
  rows.toSorted((a, b) => Number(isNamed(b)) - Number(isNamed(a)));

/** Unlike an activation, it can be compared between taps. */
export const strengthOf = ({ max, atlas_max: overall }: FeatureRow) => (overall ? max / overall : undefined);

export function describeLabel({ label_origin: origin, label_score: score }: FeatureRow) {
  return origin ? `${origin}${score ? `, score ${percent(score)}` : ""}` : "";
}

/** Every residue or pair where it fires, strongest first. */
export const strongestSpots = ({ activations: { i, j } }: Schemas["RankedFeature"]): Spot[] =>
  i.map((position, at) => (j ? [position - 1, (j[at] ?? 0) - 1] : [position - 1]));

/** Those that fire at the spot, each with its activation there as its `max`. */
export function firingAt(features: Schemas["RankedFeature"][], spot: Spot): FeatureRow[] {
  return features.flatMap((feature) => {
    const max = feature.activations.values[strongestSpots(feature).findIndex((one) => one.join() === spot.join())];
    return max === undefined ? [] : [{ ...feature, max }];
  });
}
