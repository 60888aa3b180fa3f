"""Alignments in the NEXUS format."""

import re

from foldlens.proteins.formats import seqio
from foldlens.proteins.formats.entries import Document, Entry


def matches(text: str) -> bool:
    return bool(re.match(r"\s*#NEXUS\b", text, re.IGNORECASE))


def read(document: Document) -> list[Entry]:
    return [seqio.as_entry(record) for record in seqio.parse(document.text, "nexus", "a NEXUS alignment")]
