import { useView } from "../browser/view";
import type { Subject } from "../jobs/queries";
import type { Finding } from "../sites/findings";
import type { Spot } from "./selection";

const positions = (spot: Spot) => spot.map((at) => at + 1).join("-");

/** The addresses of the pages that ask about one protein, whether it is the atlas's or a submission's. */
export function useProteinLinks(protein: string, { parent: submission }: Subject) {
  const { to } = useView();
  const why = (question: Record<string, string>) => to("/why", { submission, protein, ...question });
  return {
    whyContact: (spot: Spot) => why({ contact: positions(spot.toSorted((a, b) => a - b)) }),
    whySite: ({ start, type }: Finding["parts"][number]) => why({ site: String(start), type }),
    whyFeature: (feature: string, spot: Spot) => why({ feature, at: positions(spot) }),
    compare: (relative: string) => to("/compare", { submission, a: protein, b: relative }),
  };
}

export type ProteinLinks = ReturnType<typeof useProteinLinks>;
