"""What a protein can be searched by, from the one line that names it."""

import re

from foldlens.features.search_index import Document
from foldlens.proteins.organism_names import other_names

# "GTPase HRas (HRAS, C-H-RAS), Homo sapiens", or UniProt's "GTPase HRas OS=Homo sapiens OX=9606 GN=HRAS".
_ORGANISM = re.compile(r"(?:, | OS=)(?P<species>[A-Z][a-z]+ [a-z]+)[^,]*$")
_ASIDE = re.compile(r" \(([^()]*)\)")
_GENE = re.compile(r"\bGN=(\S+)")


def protein_document(accession: str, line: str) -> Document:
    name = line.removeprefix(f"{accession} ")
    symbols = _GENE.findall(name)
    context = [accession]
    if organism := _ORGANISM.search(name):
        name = name[: organism.start()]
        symbols += other_names(organism["species"])
        context.append(organism[0])
    for aside in _ASIDE.findall(name):
        for item in aside.split(", "):
            (context if " " in item else symbols).append(item)
    return Document(_ASIDE.sub("", name), " ".join(symbols), " ".join(context))
