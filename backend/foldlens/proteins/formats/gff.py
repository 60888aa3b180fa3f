"""GFF: known sites for sequences that follow in the same file, or that are in another."""

import re
from urllib.parse import unquote

from foldlens.errors import Refusal
from foldlens.proteins.formats import fasta
from foldlens.proteins.formats.entries import Document, Entry
from foldlens.proteins.formats.uniprot_fields import ligand_in
from foldlens.proteins.known_regions import region_types_in
from foldlens.proteins.known_sites import Written, exact, gather, type_of

_START = re.compile(r"\s*## ?gff|(?:#.*\n|\n)*(?:[^\t\n]+\t){3}[0-9]+\t[0-9]+\t[^\t\n]+\t[-+.?]\t[.012]\s")
_NOTE = re.compile(r"(?:^|;)Note=([^;]*)")
_SEQUENCES = re.compile(r"^##FASTA|^(?=>)", re.MULTILINE)


def matches(text: str) -> bool:
    return bool(_START.match(text))


def _sites(text: str) -> list[Entry]:
    features: dict[str, list[Written]] = {}
    sources: dict[str, set[str]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if region := re.match(r"##sequence-region\s+(\S+)", line):
            features.setdefault(region[1], [])
        elif line.strip() and not line.lstrip().startswith("#"):
            if len(cells := line.strip().split("\t")) < 8:
                raise Refusal(f"Line {number} of the GFF file has fewer than 8 columns parted by tabs.")
            name, source, kind, start, end = cells[:5]
            ligand = unquote(ligand_in("".join(cells[8:9])))
            note = unquote(found[1]) if (found := _NOTE.search("".join(cells[8:9]))) else ""
            features.setdefault(name, []).append(Written(kind, exact(start), exact(end), ligand, note=note))
            sources.setdefault(name, set()).add(source)
    every_source = {source for some in sources.values() for source in some}
    held = {site for some in features.values() for site in map(type_of, some) if site}
    held_regions = region_types_in(feature.kind for some in features.values() for feature in some)
    entries = []
    for name, some in features.items():
        # UniProt writes every kind of site that it knows. Another tool speaks only of the kinds that it looks for.
        known = gather(some) if "UniProtKB" in sources.get(name, every_source) else gather(some, held, held_regions)
        entries.append(Entry(fasta.id_in(unquote(name)), "", "", known=known, sites_only=True))
    return entries


def read(document: Document) -> list[Entry]:
    features, *sequences = _SEQUENCES.split(document.text, maxsplit=1)
    proteins = fasta.read(document._replace(text=sequences[0])) if sequences else []
    return proteins + _sites(features)
