"""Structures in mmCIF."""

import re

from foldlens.proteins.formats.entries import Document, Entry

_ATOMS = re.compile(r"^[ \t]*_atom_site\.", re.MULTILINE)


def matches(text: str) -> bool:
    return "_atom_site." in text and bool(_ATOMS.search(text))


def read(document: Document) -> list[Entry]:
    from foldlens.proteins.formats.structures.chains import read_chains  # Biotite is slow to import.

    return read_chains(document.text, document.stem, mmcif=True, chain=document.chain, every_chain=document.every_chain)
