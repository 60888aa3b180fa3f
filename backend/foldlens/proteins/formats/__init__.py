"""File formats. Each module tells its own texts with `matches`, and turns one into entries with `read`."""

from typing import Protocol

from foldlens.proteins.formats import (
    clustal,
    fasta,
    genpept,
    gff,
    mmcif,
    msf,
    nexus,
    pdb,
    phylip,
    pir,
    plain,
    stockholm,
    table,
    uniprot_json,
    uniprot_text,
    uniprot_xml,
    unsupported,
)
from foldlens.proteins.formats.entries import Document, Entry


class Format(Protocol):
    def matches(self, text: str) -> bool: ...

    def read(self, document: Document) -> list[Entry]: ...


STRUCTURES: tuple[Format, ...] = (mmcif, pdb)

# The first that matches reads the text, so those with the surest signs come first.
FORMATS: tuple[Format, ...] = (
    *STRUCTURES,
    gff,
    uniprot_xml,
    uniprot_json,
    uniprot_text,
    genpept,
    stockholm,
    clustal,
    msf,
    nexus,
    phylip,
    pir,
    unsupported,
    fasta,
    table,
    plain,
)


def format_of(text: str) -> Format:
    return next(candidate for candidate in FORMATS if candidate.matches(text))
