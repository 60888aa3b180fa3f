"""NCBI's flat files: GenPept for proteins, and GenBank, whose records are nucleotides."""

import re

from foldlens.errors import Refusal
from foldlens.proteins.formats import seqio
from foldlens.proteins.formats.entries import HEAD, Document, Entry

_LOCUS = re.compile(r"^LOCUS +\S.* (?:aa|bp)\b", re.MULTILINE)


def matches(text: str) -> bool:
    return bool(_LOCUS.search(text, endpos=HEAD))


def read(document: Document) -> list[Entry]:
    if len(_LOCUS.findall(document.text)) > document.text.count("\n//"):
        raise Refusal("A GenPept record does not end with '//': the file may have been cut short.")
    return [seqio.as_entry(record) for record in seqio.parse(document.text, "genbank", "a GenPept or GenBank file")]
