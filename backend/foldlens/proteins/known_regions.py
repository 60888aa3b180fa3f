"""Stretches of a protein that have a name: domains, zinc fingers, repeats and motifs, from UniProt or from Pfam."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

RegionType = Literal["domain", "zinc_finger", "repeat", "motif", "dna_binding", "coiled_coil"]
REGION_TYPES: tuple[RegionType, ...] = get_args(RegionType)

PFAM = "Pfam"
"""Among what a source covers: the protein was searched with Pfam, so a family that is not listed is absent."""

# Each kind of feature, by its flat-text key and by its names in UniProt's other formats.
_KINDS: dict[RegionType, str] = {
    "domain": "domain|domain [ft]",
    "zinc_finger": "zn_fing|zinc finger|zinc finger region",
    "repeat": "repeat",
    "motif": "motif|short sequence motif",
    "dna_binding": "dna_bind|dna binding|dna-binding region",
    "coiled_coil": "coiled|coiled coil|coiled-coil region",
}
REGION_TYPE_OF = {name: kind for kind, names in _KINDS.items() for name in names.split("|")}

# UniProt names a region by its family alone, and leaves these words to the feature's type.
_TYPE_WORDS: dict[RegionType, str] = {
    "domain": "domain",
    "zinc_finger": "zinc finger",
    "repeat": "repeat",
    "motif": "motif",
    "dna_binding": "DNA-binding region",
}
_HAS_ITS_OWN_NOUN = re.compile(r"\b(domain|motif|repeat|region|signal|sequence|filter|loop|box|site)s?$", re.IGNORECASE)


class KnownRegion(NamedTuple):
    type: RegionType
    start: int
    end: int
    name: str
    """Of its family. It is empty where the source gives none, as for a repeat that is only numbered."""
    pfam: str | None = None
    """The accession, for a region that is a match to a Pfam family."""


def region_types_in(kinds: Iterable[str]) -> frozenset[RegionType]:
    """The types that a source covers, if it carries these kinds of feature."""
    return frozenset(REGION_TYPE_OF[kind.lower()] for kind in kinds if kind.lower() in REGION_TYPE_OF)


def family_name(kind: RegionType, note: str) -> str:
    """A name that all of a family's copies share: `C2H2-type 2; atypical` is a `C2H2-type zinc finger`."""
    if kind == "coiled_coil":
        return "Coiled coil"
    name = re.split(r";| ?\{| \((?:Potential|Probable|By similarity)\)", note)[0].strip(" .")
    name = re.sub(r"(^| )[0-9]+(-[0-9]+)?$", "", name)
    if not name or _HAS_ITS_OWN_NOUN.search(name):
        return name
    return f"{name} {_TYPE_WORDS[kind]}"
