"""Structures in the PDB format."""

import re

from foldlens.proteins.formats.entries import Document, Entry

# An atom's x is in columns 31 to 38. A line with coordinates elsewhere is still meant as an atom.
_ATOM = re.compile(
    r"^(?:ATOM  |HETATM).{24}[ \-0-9]{4}\.[0-9]|^[ \t]*(?:ATOM|HETATM)[ \t]*[0-9]+[ \t].{0,60}[0-9]\.[0-9]{2}",
    re.MULTILINE,
)


def matches(text: str) -> bool:
    return ("ATOM" in text or "HETATM" in text) and bool(_ATOM.search(text))


def read(document: Document) -> list[Entry]:
    from foldlens.proteins.formats.structures.chains import read_chains  # Biotite is slow to import.

    return read_chains(
        document.text, document.stem, mmcif=False, chain=document.chain, every_chain=document.every_chain
    )
