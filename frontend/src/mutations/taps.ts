import { trackOf } from "../features/ids";

export const blockOf = (tap: string) => Number(tap.split(".")[1]);

export const TRACK_WORDS: Record<string, string> = { single: "residue states", pair: "pair states" };

/** A tap, for someone who has not met the word. */
export const describeTap = (tap: string) =>
  trackOf(tap) === "lm"
    ? `language model layer ${blockOf(tap)}`
    : `block ${blockOf(tap)}'s ${TRACK_WORDS[trackOf(tap)]}`;
