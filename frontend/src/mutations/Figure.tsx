import { useRef, type ReactNode, type SVGProps } from "react";

import { downloadSvg } from "../browser/downloads";
import "./mutations.css";

interface Props extends SVGProps<SVGSVGElement> {
  /** What it shows, and of which model. It is the file's title too. */
  title: string;
  /** The file's name, without its extension. */
  file: string;
  caption?: ReactNode;
  /** Stays at the left edge while the plot scrolls. */
  pinned?: ReactNode;
}

/** A plot whose axes and legend are all in one SVG, which can be downloaded. */
export function Figure({ title, file, caption, pinned, ...props }: Props) {
  const svg = useRef<SVGSVGElement>(null);
  return (
    <figure className="experiment-figure">
      <div className="scroll">
        {pinned}
        <svg ref={svg} role="img" aria-label={title} {...props} />
      </div>
      <figcaption>
        <span>{caption}</span>
        <button type="button" onClick={() => downloadSvg(`${file}.svg`, svg.current, title)}>
          Download SVG
        </button>
      </figcaption>
    </figure>
  );
}

const STEPS = 24;
const STEP = 6;

/** A legend for a colour scale that runs from `-limit` to `limit`. */
export function DivergingKey(props: {
  x: number;
  y: number;
  name: string;
  limit: number;
  colour: (value: number) => string;
  ends: [string, string];
}) {
  const { x, y, name, limit, colour, ends } = props;
  return (
    <g transform={`translate(${x} ${y})`}>
      <text className="name">{name}</text>
      {Array.from({ length: STEPS + 1 }, (_, step) => (
        <rect
          key={step}
          x={STEP * step}
          y={6}
          width={STEP + 0.5}
          height={9}
          fill={colour(limit * ((2 * step) / STEPS - 1))}
        />
      ))}
      <text y={28}>{ends[0]}</text>
      <text x={STEP * (STEPS + 1)} y={28} textAnchor="end">
        {ends[1]}
      </text>
    </g>
  );
}
