import { memo, type CSSProperties } from "react";

import type { Schemas } from "../api/client";
import { sketch } from "./sketch";

export const BackboneSketch = memo(function BackboneSketch({ drawing }: { drawing: Schemas["Drawing"] }) {
  const { viewBox, layers, rods, beads } = sketch(drawing);
  return (
    <svg className="backbone" viewBox={viewBox} aria-hidden>
      {layers.map(({ nearness, silent, lit }) => (
        <g key={nearness} style={{ "--nearness": nearness } as CSSProperties}>
          <path className="halo" d={silent + lit} />
          <path className="silent" d={silent} />
          <path className="lit" d={lit} />
        </g>
      ))}
      <path className="rods" d={rods} />
      <path className="beads" d={beads} />
    </svg>
  );
});
