import { memo } from "react";

import type { Schemas } from "../api/client";
import { sketch } from "../atlas/sketch";
import type { Scale } from "../proteins/painting";

const SHADES = 8;
const MOST_PAIRS = 24;
const MOST_BEADS = 40;
/** In Å. */
const LINE = 0.9;

interface Props {
  trace: number[][];
  example: Schemas["Example"];
  scale: Scale;
  /** The colour behind it, which parts a strand in front from those that it crosses. */
  behind: string;
}

/** The sites in a few shades of the scale, weakest first, so that each shade is one path. */
function shaded(trace: number[][], { i, j, values }: Schemas["Activations"], scale: Scale) {
  const sites = values.map((value, at) => ({
    shade: Math.min(SHADES - 1, Math.floor((SHADES * value) / scale.max)),
    ends: [i[at] ?? 0, j?.[at] ?? 0] as [number, number],
  }));
  const shown = j ? sites.slice(0, MOST_PAIRS) : sites;
  return [...new Set(shown.map(({ shade }) => shade))].toReversed().map((shade) => {
    const own = shown.filter((site) => site.shade === shade).map(({ ends }) => ends);
    const { layers, rods, beads } = sketch({ trace, lit: j ? [] : own.map(([first]) => first), pairs: j ? own : [] });
    return {
      colour: scale.colour((scale.max * (shade + 0.5)) / SHADES),
      path: rods + layers.map(({ lit }) => lit).join(""),
      beads: shown.length <= MOST_BEADS ? beads : "",
    };
  });
}

/** A backbone, with a feature's activations in front of it. It carries its own styles, so that a file can hold it. */
export const ExampleSketch = memo(function ExampleSketch({ trace, example, scale, behind }: Props) {
  const { viewBox, layers } = sketch({ trace, lit: [], pairs: [] });
  return (
    <svg viewBox={viewBox} fill="none" strokeWidth={LINE} aria-hidden>
      {layers.map(({ nearness, silent }) => (
        <g key={nearness}>
          <path d={silent} style={{ stroke: behind }} strokeWidth={1.9 * LINE} />
          <path d={silent} stroke="currentColor" opacity={0.25 + 0.5 * nearness} />
        </g>
      ))}
      {shaded(trace, example.activations, scale).map(({ colour, path, beads }) => (
        <g key={colour} stroke={colour} strokeLinecap="round">
          <path d={path} strokeWidth={1.6 * LINE} />
          <path d={beads} strokeWidth={3.2 * LINE} />
        </g>
      ))}
    </svg>
  );
});
