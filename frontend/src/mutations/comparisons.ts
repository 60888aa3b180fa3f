/** What the Compare page asks the server, and the two sides of its answer. */
import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import type { Question } from "../jobs/experiments";
import { useJob, type Subject } from "../jobs/queries";
import { asFasta } from "../proteins/format";
import { variantReadings } from "./authorNumbers";
import { editedResidues, partnersOf, type Partners } from "./differences";

/** The proteins of the submission that the address names, if it names one. */
export function useSubmission() {
  const id = useView().get("submission");
  const { data, error, isLoading } = useJob("submissions", id);
  const proteins = data?.result?.proteins ?? [];
  const find = (protein: string) => proteins.find((one) => one.id === protein);
  return {
    id,
    proteins,
    error,
    isLoading,
    find,
    /** A protein of the submission's, or else of the atlas's, as a job takes it. */
    named(protein: string): Subject["body"] {
      const own = find(protein);
      return own ? { input: asFasta(own), force_protein: true } : { protein, force_protein: false };
    },
    readings: (protein: string, variant: string) =>
      variantReadings(variant, find(protein)?.sequence ?? "", find(protein)?.numbering),
  };
}

/** What the address asks for, if it names both sides. */
export function useAskedComparison(): Question<"comparisons"> | undefined {
  const view = useView();
  const submission = useSubmission();
  const a = view.get("a");
  const b = view.get("b");
  const variant = view.get("variant");
  if (!a || !(b || variant) || submission.isLoading || submission.error) return undefined;
  const [reading] = submission.readings(a, variant ?? "");
  return {
    title: b ? `Compared with ${b}` : `${reading.variant} beside the wild type`,
    body: { a: submission.named(a), b: b ? submission.named(b) : { input: reading.variant, force_protein: false } },
    scope: { protein: a, parent: submission.id },
    page: view.to("/compare", { submission: submission.id, a, b, variant }),
  };
}

export interface Side {
  /** Short enough for a sentence. */
  name: string;
  protein: Protein;
  partners: Partners;
  /** Its residues that the other side does not share; from 0. */
  edited: number[];
  /** How a further job names it. */
  body: Subject["body"];
}

export function sidesOf({ original, changed, alignment }: Schemas["Comparison"], variant?: string): [Side, Side] {
  const [forward, back] = partnersOf(original.sequence, changed.sequence, alignment.pairs);
  // Pasted sequences have no ids of their own.
  const second = changed.id === original.id ? { ...changed, id: `${changed.id}_2` } : changed;
  const side = (name: string, protein: Protein, other: Protein, partners: Partners) => ({
    name,
    protein,
    partners,
    edited: editedResidues(protein.sequence, other.sequence, partners),
    body: { input: asFasta(protein), force_protein: true },
  });
  return [
    side(variant ? "the wild type" : original.id, original, second, forward),
    side(variant ?? second.id, second, original, back),
  ];
}

export const fromZero = (site: number[]) => site.map((position) => position - 1);

export const changedContacts = ({ contacts_lost, contacts_gained }: Schemas["Comparison"]) => [
  ...contacts_lost,
  ...contacts_gained,
];

/** In the server's order, but those with no label, which tell a reader least, come last. */
export const labelledFirst = (changes: Schemas["SiteChange"][] = []) =>
  changes.toSorted((a, b) => Number(a.label === "unexplained") - Number(b.label === "unexplained"));

export const changedFeatures = ({ tracks }: Schemas["Comparison"]) =>
  Object.values(tracks).flatMap(({ lost, gained }) => [...lost, ...gained]);

/** The feature or contact that the address points at, of those that differ. */
export function useChosenDifference(comparison: Schemas["Comparison"]) {
  const view = useView();
  return {
    feature: changedFeatures(comparison).find(({ id }) => id === view.get("feature")),
    contact: changedContacts(comparison).find(({ site }) => site.join("-") === view.get("contact")),
  };
}

export interface Compared {
  comparison: Schemas["Comparison"];
  sides: [Side, Side];
  /** The comparison's job, which further jobs are deleted with. */
  parent: string;
}
