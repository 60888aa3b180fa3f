/** Many a protein's name, such as "Ras", can also be read as a peptide. These tell when to ask which is meant. */

const LONGEST_SEARCH = 200;

// No word is this long without one of the six letters that no residue has, or else in capitals.
const SEQUENCE = /[ac-ik-np-tvwy]{24}|[AC-IK-NP-TVWY]{20}|([AC-IK-NP-TVWYac-ik-np-tvwy]{10} +){3}/;

/** A search travels in a URL, where it could be logged, so a sequence is never searched for. */
export const isSearchable = (text: string) => text.length <= LONGEST_SEARCH && !SEQUENCE.test(text);

/** Words alone. Every identifier has a digit or an underscore, and is left for the server to look up. */
export const couldBeName = (text: string) => /^[a-z][a-z ,'-]*$/i.test(text) && isSearchable(text);
