"""FASTA, and sequences pasted without a header."""

import re

from foldlens.errors import Refusal
from foldlens.proteins.records import Entry
from foldlens.proteins.sequences import ALPHABET

_UNIPROT_HEADER = re.compile(r"(?:sp|tr)\|([^|\s]+)\|")
_NUMBERING = re.compile(r"[0-9*.\-]")


def _is_sequence(line: str) -> bool:
    """Whether a line above the first header is residues rather than prose. In doubt it is residues."""
    words = _NUMBERING.sub("", line).split()
    letters = "".join(words)
    if not (letters.isascii() and letters.isalpha()):
        return False
    one_case = letters.isupper() or letters.islower()
    # Prose rarely does without B, O and U, which proteins rarely have.
    return max(map(len, words)) > 20 or (one_case and (len(words) == 1 or set(letters.upper()) <= set(ALPHABET)))


def read_fasta(text: str) -> list[Entry]:
    above: list[str] = []
    records: list[tuple[str, list[str]]] = []
    for line in map(str.strip, text.split("\n")):
        if line.startswith(">"):
            records.append((line[1:].strip(), []))
        elif line and line[0] not in ";#!":
            (records[-1][1] if records else above).append(line)
    if not records:
        return [Entry("protein", "", "\n".join(above))]
    if stray := next(filter(_is_sequence, above), None):
        raise Refusal(
            f"{stray[:30]!r} comes before the first '>' header and may be a sequence: "
            "give it a header, or start the line with '#'."
        )
    entries = []
    for header, lines in records:
        accession = _UNIPROT_HEADER.match(header)
        entries.append(Entry(accession[1] if accession else (header.split() or [""])[0], header, "\n".join(lines)))
    return entries
