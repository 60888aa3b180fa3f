/** A track along a sequence, as both the page and its figure draw it. */
import type { ReactNode } from "react";

import type { Legend, Span } from "./painting";

export interface Block extends Span {
  /** Written on it. */
  name?: string;
  title?: string;
  colour: string;
  onChoose?: () => void;
}

export interface Row {
  key: string;
  name: ReactNode;
  /** Its whole name, as plain text. */
  title?: string;
  colours: (string | undefined)[];
  /** Stretches that are drawn over the colours, and wide enough to see however long the protein is. */
  labels?: Block[];
  /** Pairs of residues to join. */
  bonds?: Block[];
  striped?: boolean;
  legend?: Legend;
}

export const ROW_HEIGHT = 14;

export const rowTitle = ({ title, name, key }: Row) => title ?? (typeof name === "string" ? name : key);

/** An arc from the foot of one residue to the foot of the other. Longer bonds rise higher, to stay apart. */
export function bondPath({ start, end }: Span, cell: number, length: number) {
  const rise = ROW_HEIGHT * (0.9 + Math.sqrt((end - start) / length));
  const x = (position: number) => cell * (position - 0.5);
  return `M${x(start)},${ROW_HEIGHT} Q${x((start + end) / 2)},${ROW_HEIGHT - rise} ${x(end)},${ROW_HEIGHT}`;
}
