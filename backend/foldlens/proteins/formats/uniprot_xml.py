"""UniProt's XML."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from foldlens.errors import Refusal
from foldlens.proteins.formats import seqio, uniprot_fields
from foldlens.proteins.formats.entries import HEAD, Document, Entry
from foldlens.proteins.known_sites import Written, exact, gather


def matches(text: str) -> bool:
    head = text[:HEAD]
    return head.lstrip().startswith("<") and bool(re.search(r"<(?:\w+:)?uniprot[\s>]", head))


def _features(entry: ElementTree.Element) -> Iterator[Written]:
    """Biopython's features leave out the ligand, which tells a metal's site from another."""
    for feature in entry.iterfind("{*}feature"):
        ligand = " ".join(feature.findtext(f"{{*}}{part}/{{*}}name", "") for part in ("ligand", "ligandPart"))
        for location in feature.iterfind("{*}location"):
            ends = [
                exact(end.get("position", "")) if end.get("status", "certain") == "certain" else None
                for end in location
            ] or [None]
            yield Written(
                feature.get("type", ""),
                ends[0],
                ends[-1],
                ligand,
                "sequence" in location.attrib,
                feature.get("description", ""),
            )


def read(document: Document) -> list[Entry]:
    text = document.text.lstrip()
    records = seqio.parse(text, "uniprot-xml", "UniProt's XML")
    try:
        entries = ElementTree.fromstring(text).iterfind("{*}entry")
        pairs = list(zip(records, entries, strict=True))
    except (ElementTree.ParseError, ValueError) as error:
        raise Refusal(f"This looks like UniProt's XML but cannot be read as such: {error}") from error
    return [uniprot_fields.as_entry(record, gather(_features(entry))) for record, entry in pairs]
