"""The PIR format, which Modeller uses. It looks like FASTA, but the line below each header is a description."""

import re

from foldlens.proteins.formats import seqio
from foldlens.proteins.formats.entries import HEAD, Document, Entry

_HEADER = re.compile(r"^>(?:P1|F1|D1|DL|DC|RL|RC|N3|XX);", re.MULTILINE)
_COMMENT = re.compile(r"^[CR];.*\n?", re.MULTILINE)


def matches(text: str) -> bool:
    return bool(_HEADER.search(text, endpos=HEAD)) and "*" in text


def read(document: Document) -> list[Entry]:
    return [seqio.as_entry(record) for record in seqio.parse(_COMMENT.sub("", document.text), "pir", "a PIR file")]
