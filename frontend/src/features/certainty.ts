/** How far a feature's label can be trusted, in plain words. */
import type { Schemas } from "../api/client";
import { count, percent } from "../format";

type Label = Schemas["Label"];

export const ANNOTATED = "measured on annotations";

const GOOD_SCORE = 0.7;
const HIGH_SCORE = 0.9;
const MANY_CLUSTERS = 5;
const MOST_SITES = 0.5;

export interface Certainty {
  verdict: "Well supported" | "Fairly well supported" | "Tentative" | "Not tested" | "No label held";
  reason: string;
}

const whole = (share: number) => percent(share > 0.995 || share < 0.01 ? share : Math.round(100 * share) / 100);

function measured({ fit, background, specificity, clusters }: Schemas["Measurement"], origin: string): Certainty {
  const tested = `It was then tested on other proteins, from ${count(clusters, "unrelated group")} (homology clusters)`;
  const reason =
    origin === ANNOTATED
      ? `The label was chosen from curated annotations. ${tested}: ${whole(fit)} of the residues where the feature fires clearly lie in what it names, and it fires in ${whole(specificity)} of such regions or sites.`
      : `The label was chosen by measuring where the feature fires. ${tested}: ${whole(fit)} of its strongest sites fit the label, against ${whole(background)} of all sites.`;
  // A label that is true of most sites anywhere says little, however well it fits.
  if (fit < GOOD_SCORE || background > MOST_SITES) return { verdict: "Tentative", reason };
  return {
    verdict: fit >= HIGH_SCORE && clusters >= MANY_CLUSTERS ? "Well supported" : "Fairly well supported",
    reason,
  };
}

function written({ origin, score }: Label): Certainty {
  const author = `A language model (${origin.replace("model:", "")}) wrote the label.`;
  if (score === null) return { verdict: "Not tested", reason: author };
  return {
    // The test has only a few sites, so even a perfect score is not strong support.
    verdict: score >= GOOD_SCORE ? "Fairly well supported" : "Tentative",
    reason: `${author} By the label alone, it told the feature's sites on other proteins from decoys with ${whole(score)} accuracy. Chance is 50%.`,
  };
}

export function certainty(origin: string, labels: Label[]): Certainty {
  const label = labels.find((one) => one.origin === origin);
  if (!label) {
    return {
      verdict: "Not tested",
      reason: "Someone edited this label. The atlas's own are below, with their scores.",
    };
  }
  if (label.measurement) return measured(label.measurement, origin);
  if (origin !== "measured") return written(label);
  return { verdict: "No label held", reason: "None of the descriptions that were tried held on unrelated proteins." };
}
