import { useRef, type ReactNode } from "react";

import type { Schemas } from "../api/client";
import { downloadSvg } from "../browser/downloads";
import { sentences, useModelCredit } from "../proteins/figures";

export const WIDTH = 400;
export const HEIGHT = 130;
export const LEFT = 48;
export const BOTTOM = 32;

export type Plotted = Pick<Schemas["Feature"], "id" | "label">;

interface Props {
  feature: Plotted;
  title: string;
  /** The height that it needs below its axis, for a legend. */
  below?: number;
  children: ReactNode;
}

/** One of a feature's small plots, which can be downloaded. */
export function Plot({ feature, title, below = 0, children }: Props) {
  const svg = useRef<SVGSVGElement>(null);
  const caption = sentences(`${feature.label} (${feature.id})`, title, useModelCredit());
  const file = `${feature.id}-${title.toLowerCase().replace(/[^a-z]+/g, "-")}`.replace(/-?$/, ".svg");
  return (
    <figure className="feature-plot">
      <svg ref={svg} className="plot logo" viewBox={`0 0 ${WIDTH} ${HEIGHT + below}`} role="img" aria-label={title}>
        {children}
      </svg>
      <button className="tool" title={title} onClick={() => downloadSvg(file, svg.current, caption)}>
        Download SVG
      </button>
    </figure>
  );
}
