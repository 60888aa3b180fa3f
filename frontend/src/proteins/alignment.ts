import type { Schemas } from "../api/client";

/** As many as fit a phone. */
const COLUMNS = 40;
const MARGIN = 5;

/** Blocks of three lines: the protein, a bar at each identical residue, and its relative. Gaps take no number. */
export function alignmentBlocks(alignment: Schemas["Alignment"], columns = COLUMNS) {
  const { own, relative } = alignment;
  return Array.from({ length: Math.ceil(own.length / columns) }, (_, block) => {
    const from = block * columns;
    const cut = (letters: string) => letters.slice(from, from + columns);
    const numbered = (letters: string, start: number) =>
      String(start + letters.slice(0, from).replaceAll("-", "").length).padEnd(MARGIN) + cut(letters);
    const bars = [...cut(own)].map((letter, at) => (letter === relative[from + at] ? "|" : " "));
    return [
      numbered(own, alignment.start),
      " ".repeat(MARGIN) + bars.join(""),
      numbered(relative, alignment.relative_start),
    ].join("\n");
  });
}

/** The protein's positions, from 1, that have a residue of the relative beside them, and whether it is the same one. */
export function alignedResidues({ own, relative, start }: Schemas["Alignment"]) {
  return [...own]
    .flatMap((letter, column) => (letter === "-" ? [] : [{ letter, theirs: relative[column] }]))
    .flatMap(({ letter, theirs }, at) => (theirs === "-" ? [] : [{ position: start + at, same: letter === theirs }]));
}
