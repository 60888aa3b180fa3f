import { scaleLinear, scaleSequential } from "d3-scale";
import { interpolateYlOrRd } from "d3-scale-chromatic";

import type { Activations, Protein, Schemas } from "../api/client";

export const SILENT = "rgb(196, 201, 208)";
/** It is on neither the scale of activation nor that of confidence. */
export const MARKED = "rgb(155, 48, 255)";
export const NOWHERE: Activations = { i: [], j: null, values: [] };

const RODS = 64;

export interface Scale {
  title: string;
  max: number;
  /** Which maximum it is, where the scale is a feature's. */
  maxMeans?: "Overall max" | "Max";
  colour: (value: number) => string;
}

export interface Pair {
  /** From 0. */
  i: number;
  j: number;
  value: number;
  scale: Scale;
}

export interface Span {
  /** From 1, like `end`, which is included. */
  start: number;
  end: number;
}

export interface Key {
  name: string;
  origin?: string;
  colour: string;
}

export interface Legend {
  scales: Scale[];
  /** What each colour stands for, where colours name things and do not measure them. */
  keys?: Key[];
}

/** What is laid on a protein. The structure, the tracks, the map and the legend all draw from it. */
export interface Painting extends Legend {
  /** What is painted, for a figure's caption, where the legend does not say. */
  title?: string;
  /** By residue, from 0. For a pair feature, the strongest of the `rods` that the residue is in. */
  values: (number | undefined)[];
  colours: (string | undefined)[];
  /** Strongest first. */
  pairs?: Pair[];
  /** The few of them that are drawn in 3D. */
  rods?: Pair[];
  /** Lone residues, from 0, that are drawn as spheres because a ribbon hardly shows them. */
  beads?: number[];
  /** Residues, from 0, whose names are written on the structure. */
  labelled?: number[];
  /** Each is joined to its ligands, which are residues from 0. */
  ions?: { point: number[]; ligands: number[]; colour: string }[];
  /** Shaded across all the tracks. */
  lit?: Span[];
  /** Another fold's Cα, to draw behind this one. */
  trace?: number[][];
}

export const keyName = ({ name, origin }: Key) => (origin ? `${name} (${origin})` : name);

/** One key for each colour, which names everything that has it. */
export function mergedKeys(keys: Key[]): Key[] {
  return [...new Map(keys.map(({ colour, origin }) => [colour, origin]))].map(([colour, origin]) => ({
    name: [...new Set(keys.flatMap((key) => (key.colour === colour ? [key.name] : [])))].join(", "),
    origin,
    colour,
  }));
}

/** Evenly spaced along a scale, and enough of them to draw it as a gradient. */
export const rampColours = ({ max, colour }: Scale) => Array.from({ length: 21 }, (_, at) => colour((max * at) / 20));

export const activationScale = (max: number, title = "Activation", ramp = interpolateYlOrRd): Scale => ({
  title,
  max,
  colour: scaleSequential([0, max], (share) => ramp(0.15 + 0.75 * share)).clamp(true),
});

/** It runs to the feature's strongest activation in the atlas or its reference, so that a weak hit looks weak. */
export const featureScale = (overallMax: number, title?: string, ramp?: typeof interpolateYlOrRd): Scale => ({
  ...activationScale(overallMax, title, ramp),
  maxMeans: "Overall max",
});

const byResidue = (values: Painting["values"], scale: Scale): Painting => ({
  scales: [scale],
  values,
  colours: values.map((value) => (value === undefined ? undefined : scale.colour(value))),
});

export function paintActivations(protein: Protein, sites: Activations, scale: Scale): Painting {
  const values = new Array<number | undefined>(protein.sequence.length).fill(undefined);
  const pairs = sites.values.map((value, at) => {
    const i = (sites.i[at] ?? 0) - 1;
    return { i, j: sites.j ? (sites.j[at] ?? 0) - 1 : i, value, scale };
  });
  const rods = sites.j ? pairs.slice(0, RODS) : pairs;
  for (const { i, j, value } of rods) {
    for (const end of [i, j]) values[end] = Math.max(values[end] ?? 0, value);
  }
  return { ...byResidue(values, scale), ...(sites.j && { pairs, rods }) };
}

export function paintFeature(
  protein: Protein,
  feature: Schemas["RankedFeature"],
  title?: string,
  ramp?: typeof interpolateYlOrRd,
) {
  const scale: Scale =
    feature.atlas_max === null
      ? { ...activationScale(feature.max, title, ramp), maxMeans: "Max" }
      : featureScale(feature.atlas_max, title, ramp);
  return { ...paintActivations(protein, feature.activations, scale), title: `${feature.id}: ${feature.label}` };
}

export const paintShift = ({ original, shift }: Schemas["Change"]): Painting => ({
  ...byResidue(shift, activationScale(Math.max(2, Math.ceil(Math.max(...shift))), "Shift (Å)")),
  trace: original.ca,
});

const CONFIDENCE = scaleLinear([40, 60, 80, 95], ["#ff7d45", "#ffdb13", "#65cbf3", "#0053d6"]).clamp(true);

export const paintConfidence = (protein: Protein) =>
  byResidue(protein.plddt, { title: "The fold's confidence", max: 100, colour: CONFIDENCE });
