"""Alignments in the Stockholm format, as from Pfam and HMMER."""

import re

from foldlens.errors import Refusal
from foldlens.proteins.formats import fasta, seqio
from foldlens.proteins.formats.entries import HEAD, Document, Entry

_TITLE = re.compile(r"# STOCKHOLM 1\.0")


def matches(text: str) -> bool:
    return bool(_TITLE.search(text, endpos=HEAD)) and not fasta.matches(text[:HEAD])


def read(document: Document) -> list[Entry]:
    text = document.text[document.text.index("# STOCKHOLM") :].replace("\t", " ")
    if not text.rstrip().endswith("//"):
        raise Refusal("The Stockholm alignment does not end with '//': it may have been cut short.")
    records = seqio.parse(text, "stockholm", "a Stockholm alignment")
    return [seqio.as_entry(record)._replace(id=fasta.id_in(record.id or "")) for record in records]
