"""Biopython's readers, for the formats that it has."""

import io
import warnings
from typing import TYPE_CHECKING

from foldlens.errors import Refusal
from foldlens.proteins.formats.entries import Entry

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord


def parse(text: str, layout: str, title: str) -> list["SeqRecord"]:
    """`layout` is Biopython's name for the format, and `title` the name that users know."""
    from Bio import BiopythonWarning, SeqIO  # Slow to import.

    handle = io.BytesIO(text.encode()) if layout.endswith("xml") else io.StringIO(text)
    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonWarning):
            return list(SeqIO.parse(handle, layout))
    except Exception as error:  # Biopython reports a malformed entry with anything from AssertionError to KeyError.
        cause = " ".join(str(error).split())[:200] or "it is malformed or cut short"
        raise Refusal(f"This looks like {title} but cannot be read as such: {cause}") from error


def not_protein(molecule: str) -> str:
    """The fault of a record that declares itself another kind of molecule."""
    return f"it is marked as {molecule}, not as a protein, and is left out"


def as_entry(record: "SeqRecord", name: str | None = None) -> Entry:
    identifier = record.id or ""
    if name is None:
        name = identifier if record.description in ("", "<unknown description>") else record.description
    molecule = str(record.annotations.get("molecule_type", ""))
    if "DNA" in molecule or "RNA" in molecule:
        return Entry(identifier, name, "", fault=not_protein(molecule))
    letters = str(record.seq) if record.seq is not None and record.seq.defined else ""
    return Entry(identifier, name, letters)
