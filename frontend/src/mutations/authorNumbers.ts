/** A variant may be typed with a structure's author numbers. Jobs are sent its sequence alone, and so take positions. */
import type { Schemas } from "../api/client";

const LETTERS = "ARNDCQEGHILKMFPSTWYV";
const NAMES = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL".split(" ");
const NUMBERED_RESIDUE = /(?<![a-z])([a-z]{3}|[a-z])(\d+)/gi;

export interface VariantReading {
  /** By position. */
  variant: string;
  title: string;
}

/** The variant by position, if each residue that it names is where `positionOf` puts it. */
function renumbered(text: string, sequence: string, positionOf: (number: number) => number | undefined) {
  let fits = true;
  const variant = text.replace(NUMBERED_RESIDUE, (_, name: string, digits: string) => {
    const position = positionOf(Number(digits)) ?? 0;
    fits &&= sequence[position - 1] === (LETTERS[NAMES.indexOf(name.toUpperCase())] ?? name.toUpperCase());
    return `${name}${position}`;
  });
  return fits ? variant : undefined;
}

/** The ways in which it fits the sequence. If there is none, it is left as it was typed, for the server to say why. */
export function variantReadings(
  typed: string,
  sequence: string,
  numbering?: Schemas["Numbered"][] | null,
): [VariantReading] | [byPosition: VariantReading, byAuthor: VariantReading] {
  const text = typed.trim().replace(/^[a-z]\d+[a-z]$/i, (substitution) => substitution.toUpperCase());
  const asTyped = { variant: text, title: text };
  const variant = renumbered(
    text,
    sequence,
    (wanted) => numbering?.find(({ number, insertion }) => number === wanted && !insertion)?.position,
  );
  if (variant === undefined || variant === text) return [asTyped];
  const byAuthor = { variant, title: `${variant} (author's ${text})` };
  return renumbered(text, sequence, (position) => position) ? [asTyped, byAuthor] : [byAuthor];
}
