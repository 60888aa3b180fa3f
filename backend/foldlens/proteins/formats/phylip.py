"""Alignments in PHYLIP's formats: strict or relaxed names, interleaved or sequential rows."""

import contextlib
import re

from foldlens.errors import Refusal
from foldlens.proteins.formats import seqio
from foldlens.proteins.formats.entries import Document, Entry

_COUNTS = re.compile(r"\s*([0-9]{1,9})[ \t]+([0-9]{1,9})(?:[ \t]+[IS])?[ \t]*\n")
_RULER = re.compile(r"^[ \t]*[0-9][0-9 \t]*$", re.MULTILINE)


def matches(text: str) -> bool:
    counts = _COUNTS.match(text)
    if not counts or int(counts[1]) < 2:
        return False
    # Position numbers above a pasted sequence, as UniProt's pages have them, also start with two numbers.
    is_ruler = counts.groups() == ("10", "20") and (text.count("\n") < 10 or _RULER.search(text, counts.end()))
    return not is_ruler


def read(document: Document) -> list[Entry]:
    rows, columns = map(int, document.text.split(maxsplit=2)[:2])
    body = document.text.lstrip().partition("\n")[2].lstrip("\n")
    # The file does not say which layout it has. The right one gives rows of the stated length.
    for layout in ("phylip-relaxed", "phylip", "phylip-sequential"):
        with contextlib.suppress(Refusal):
            records = seqio.parse(f"{rows} {columns}\n{body}", layout, "PHYLIP") if rows <= len(body) else []
            if records and all(len(record) == columns for record in records):
                return [seqio.as_entry(record) for record in records]
    raise Refusal(f"This looks like a PHYLIP alignment, but does not hold {rows} named rows of {columns} columns.")
