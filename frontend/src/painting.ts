import { scaleLinear, scaleSequential } from "d3-scale";
import { interpolateYlOrRd } from "d3-scale-chromatic";

import type { Activations, Protein, Schemas } from "./api/client";

export const SILENT = "rgb(196, 201, 208)";

/** One quantity laid on a protein. The structure, the sequence, the map and the legend all draw from it. */
export interface Painting {
  title: string;
  max: number;
  colour: (value: number) => string;
  /** By residue, from 0. For a pair feature, the strongest pair that the residue is in. */
  values: (number | undefined)[];
  pairs?: { i: number; j: number; value: number }[];
  /** Another fold's Cα, to draw behind this one. */
  trace?: number[][];
}

/** `max` is the feature's strongest activation in the atlas, so that weak and strong hits look different. */
export function paintActivations(protein: Protein, sites: Activations, max: number): Painting {
  const values = new Array<number | undefined>(protein.sequence.length).fill(undefined);
  const entries = sites.values.map((value, at) => {
    const i = (sites.i[at] ?? 0) - 1;
    return { i, j: sites.j ? (sites.j[at] ?? 0) - 1 : i, value };
  });
  for (const { i, j, value } of entries) {
    for (const end of [i, j]) values[end] = Math.max(values[end] ?? 0, value);
  }
  const colour = scaleSequential([0, max], (share) => interpolateYlOrRd(0.15 + 0.75 * share)).clamp(true);
  return { title: "Activation", max, colour, values, pairs: sites.j ? entries : undefined };
}

/** A disulfide is drawn as a line to its partner. */
export function paintSite(protein: Protein, { start, end, score, partner }: Schemas["Site"]): Painting {
  const i = Array.from({ length: end - start + 1 }, (_, at) => start + at);
  const sites = { i, j: partner ? [partner] : null, values: i.map(() => score) };
  return { ...paintActivations(protein, sites, 1), title: "Probability" };
}

export function paintShift({ original, changed, shift }: Schemas["Change"]): Painting {
  const sites = { i: shift.map((_, at) => at + 1), j: null, values: shift };
  return { ...paintActivations(changed, sites, Math.max(2, Math.ceil(Math.max(...shift)))), title: "Shift (Å)", trace: original.ca };
}

export function paintConfidence(protein: Protein): Painting {
  const colour = scaleLinear([40, 60, 80, 95], ["#ff7d45", "#ffdb13", "#65cbf3", "#0053d6"]).clamp(true);
  return { title: "The fold's confidence", max: 100, colour, values: protein.plddt };
}
