"""Alignments in GCG's MSF format."""

import re

from foldlens.proteins.formats import seqio
from foldlens.proteins.formats.entries import HEAD, Document, Entry

_TITLE = re.compile(r"\bMSF: +[0-9]+ +Type: ")


def matches(text: str) -> bool:
    return bool(_TITLE.search(text, endpos=HEAD))


def read(document: Document) -> list[Entry]:
    return [seqio.as_entry(record) for record in seqio.parse(document.text.lstrip(), "msf", "an MSF alignment")]
