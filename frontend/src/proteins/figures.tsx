/** What every figure for a paper shares. A figure is drawn on white with its own styles, whatever the page's theme. */
import type { ReactElement, ReactNode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

import { useAtlases } from "../atlas/queries";
import { download } from "../browser/downloads";
import { number } from "../format";
import { keyName, rampColours, type Legend, type Scale } from "./painting";

export const INK = "#18202d";
export const GREY = "#566172";
export const MARGIN = 12;

const FONT = "Helvetica, Arial, sans-serif";
const LINE = 17;
/** Wide enough for the mean letter of any font in the list, at 12 pixels. */
export const LETTER_WIDTH = 6.3;
const RAMP = 100;

export interface Figure {
  /** The drawing's own size. Its legend goes below it. */
  width: number;
  height: number;
  drawing: ReactNode;
  legend: Legend;
  /** What is shown, and which model it comes from. */
  caption: string;
}

/** A sentence that names the open atlas's model. A language model has no fold, so its atlas borrows another's. */
export function useModelCredit() {
  const model = useAtlases().current?.manifest.provenance.model;
  if (!model) return "";
  return model.folded_by ? `Model: ${model.name}, on a fold by ${model.folded_by.name}.` : `Model: ${model.name}.`;
}

export const sentences = (...parts: (string | undefined)[]) =>
  parts.flatMap((part) => (part ? [part.replace(/\.?$/, ".")] : [])).join(" ");

function wrapped(text: string, width: number) {
  const letters = Math.floor(width / LETTER_WIDTH);
  return text.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S{${letters}}`, "g")) ?? [];
}

function Ramp({ scale, id }: { scale: Scale; id: string }) {
  const colours = rampColours(scale);
  return (
    <>
      <linearGradient id={id}>
        {colours.map((colour, at) => (
          <stop key={at} offset={at / (colours.length - 1)} stopColor={colour} />
        ))}
      </linearGradient>
      <text>0</text>
      <rect x={11} y={-9} width={RAMP} height={10} fill={`url(#${id})`} />
      <text x={RAMP + 15}>{number(scale.max)}</text>
    </>
  );
}

function legendLines({ legend: { scales, keys = [] }, caption, width }: Figure) {
  const entry = (text: string, indent: number, sample?: ReactNode) =>
    wrapped(text, width - indent).map((line, at) => (
      <>
        {at === 0 && sample}
        <text x={indent}>{line}</text>
      </>
    ));
  return [
    ...keys.flatMap((key) => entry(keyName(key), 16, <rect y={-9} width={10} height={10} fill={key.colour} />)),
    ...scales.flatMap((scale, at) => entry(scale.title, RAMP + 56, <Ramp scale={scale} id={`ramp${at}`} />)),
    ...entry(caption, 0),
  ];
}

function markup(element: ReactElement) {
  const container = document.createElement("div");
  const root = createRoot(container);
  flushSync(() => root.render(element));
  const text = new XMLSerializer().serializeToString(container.firstChild as Node);
  root.unmount();
  return text;
}

/** The drawing, with a margin round it and its legend below. */
function compose(figure: Figure) {
  const lines = legendLines(figure);
  const width = figure.width + 2 * MARGIN;
  const height = figure.height + LINE * (lines.length + 0.5) + 2 * MARGIN;
  const svg = markup(
    <svg
      width={width}
      height={height}
      viewBox={`${-MARGIN} ${-MARGIN} ${width} ${height}`}
      fontFamily={FONT}
      fontSize={12}
      fill={INK}
    >
      <title>{figure.caption}</title>
      <rect x={-MARGIN} y={-MARGIN} width={width} height={height} fill="white" />
      {figure.drawing}
      {lines.map((line, at) => (
        <g key={at} transform={`translate(0 ${figure.height + LINE * (at + 1.25)})`}>
          {line}
        </g>
      ))}
    </svg>,
  );
  return { svg, width, height };
}

export const downloadFigure = (name: string, figure: Figure) =>
  download(`${name}.svg`, "image/svg+xml", compose(figure).svg);

/** With `scale` pixels to each of the figure's. */
export async function downloadPicture(name: string, figure: Figure, scale: number) {
  const { svg, width, height } = compose(figure);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(Math.round(scale * width), Math.round(scale * height));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, "image/png", await canvas.convertToBlob());
}
