"""UniProt's flat text, in the old layout of features and the new."""

import re

from foldlens.errors import Refusal
from foldlens.proteins.formats import seqio, uniprot_fields
from foldlens.proteins.formats.entries import HEAD, Document, Entry

_FIRST_LINE = re.compile(r"^ID   \S+ .* AA\.", re.MULTILINE)


def matches(text: str) -> bool:
    return bool(_FIRST_LINE.search(text, endpos=HEAD))


def _require_whole_entries(text: str) -> None:
    if not text.endswith("//"):
        raise Refusal("The UniProt text ends in the middle of an entry: the download may have been cut short.")
    starts = 1 + text.count("\nID   ")
    ends = text.count("\n//")
    if starts < ends:
        raise Refusal(f"The UniProt text ends {ends} entries, but only {starts} start with an ID line.")
    if starts > ends:
        raise Refusal(f"The UniProt text starts {starts} entries, but only {ends} end with '//'.")


def read(document: Document) -> list[Entry]:
    start = _FIRST_LINE.search(document.text)
    assert start is not None
    text = re.sub(r"\n\s*\n", "\n", document.text[start.start() :]).rstrip()
    _require_whole_entries(text)
    records = seqio.parse(text, "swiss", "UniProt's flat text")
    known = map(uniprot_fields.from_flat, text.split("\n//")[:-1])
    return list(map(uniprot_fields.as_entry, records, known))
