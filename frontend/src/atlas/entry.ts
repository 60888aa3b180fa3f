/** What was typed into the home page's box. */
import { isSearchable } from "../proteins/names";

// The shapes of UniProt's accessions and entry names, and of AlphaFold DB's and the PDB's ids. The server reads them.
const IDENTIFIER =
  /^(?:(?:sp|tr)\|\S+|[A-Z]\d[A-Z\d]{3}\d(?:[A-Z\d]{3}\d)?(?:-\d+)?|[A-Z\d]+_[A-Z\d]+|AF-\S+|\d(?!\d{3})[A-Z\d]{3}(?:[:.]\w+)?)$/i;

export function kindOfEntry(text: string) {
  if (!isSearchable(text) || /^>|\n/.test(text)) return "sequence";
  return IDENTIFIER.test(text) ? "identifier" : "words";
}
