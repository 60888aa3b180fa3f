"""Functional sites that UniProt records, the same whichever of its formats they came in."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

import numpy as np
from jaxtyping import Bool

from foldlens.proteins.known_regions import REGION_TYPE_OF, REGION_TYPES, KnownRegion, family_name
from foldlens.proteins.ligands import KnownLigand, ligand_name

SiteType = Literal[
    "disulfide",
    "glycosylation",
    "active_site",
    "metal_binding",
    "ligand_binding",
    "modified_residue",
    "transmembrane",
    "signal_peptide",
]
SITE_TYPES: tuple[SiteType, ...] = get_args(SiteType)

# Each kind of feature, by its flat-text key and by its names in the other formats.
_KINDS: dict[SiteType, str] = {
    "disulfide": "disulfid|disulfide bond",
    "glycosylation": "carbohyd|glycosylation|glycosylation site",
    "active_site": "act_site|active site",
    "metal_binding": "metal|metal binding|metal ion-binding site",
    "ligand_binding": "binding|binding site|np_bind|nucleotide binding|nucleotide phosphate-binding region",
    "modified_residue": "mod_res|modified residue",
    "transmembrane": "transmem|transmembrane|transmembrane region",
    "signal_peptide": "signal|signal peptide",
}
TYPE_OF = {name: kind for kind, names in _KINDS.items() for name in names.split("|")}
# Other tools' GFF files use the Sequence Ontology's terms, or words of their own.
_OTHER_KINDS: dict[SiteType, str] = {
    "disulfide": "disulfide_bond",
    "glycosylation": "glycosylation_site",
    "active_site": "active_site|catalytic_residue",
    "metal_binding": "metal_binding_site|polypeptide_metal_contact",
    "ligand_binding": "binding_site|polypeptide_ligand_contact",
    "modified_residue": "modified_residue|post_translationally_modified_region",
    "transmembrane": "transmembrane_region|transmembrane_helix|transmembrane_polypeptide_region|tmhelix",
    "signal_peptide": "signal_peptide|sig_peptide",
}
_OTHER_TYPE_OF = {name: kind for kind, names in _OTHER_KINDS.items() for name in names.split("|")}

# Since 2022 a metal is one more ligand of a binding site, and only its name tells it apart.
_METAL = re.compile(
    r"\b(Zn|Ca|Mg|Mn|Fe|Cu|Co|Ni|K|Na|Cd|Hg|Mo|W|Li)(\(\d?\+\)| cation|$)|\dFe-|\bmetal\b|valent cation"
    r"|^(?i:zinc|calcium|magnesium|manganese|iron|copper|cobalt|nickel|potassium|sodium|cadmium|molybdenum)\b"
)


class Written(NamedTuple):
    """A feature as a file gives it."""

    kind: str
    start: int | None
    end: int | None
    """None where the position is uncertain."""
    ligand: str = ""
    """With the part of it that is bound, such as a heme's `Fe`."""
    isoform: bool = False
    note: str = ""
    """Its description, which names a region's family."""


class KnownSite(NamedTuple):
    type: SiteType
    start: int
    end: int
    partner: int | None = None
    """A disulfide is two sites, one for each cysteine."""


class Known(NamedTuple):
    sites: tuple[KnownSite, ...] = ()
    covered: frozenset[SiteType] = frozenset()
    """The types for which no site means that there is none. The others are unknown."""
    left_out: int = 0
    """Sites with an uncertain position, or on another isoform."""
    ligands: tuple[KnownLigand, ...] = ()
    """Which of the binding sites are for a common ligand."""
    regions: tuple[KnownRegion, ...] = ()
    also_covered: frozenset[str] = frozenset()
    """Like `covered`, but of types of region, of Pfam's families, and of ligands where a source speaks of one alone."""

    def has(self, kind: SiteType) -> bool:
        return any(site.type == kind for site in self.sites)

    def marks(self, length: int) -> Bool[np.ndarray, "residues types"]:
        marks = np.zeros((length, len(SITE_TYPES)), bool)
        for site in self.sites:
            marks[site.start - 1 : site.end, SITE_TYPES.index(site.type)] = True
        return marks


def exact(position: str) -> int | None:
    """None for `?`, `?12`, `<1` and `>90`."""
    return int(position) if position.isascii() and position.isdigit() else None


def types_in(kinds: Iterable[str]) -> frozenset[SiteType]:
    """The types that a source covers, if it carries these kinds of feature."""
    types = {TYPE_OF[kind.lower()] for kind in kinds if kind.lower() in TYPE_OF}
    return frozenset(types | {"metal_binding"} if "ligand_binding" in types else types)


def type_of(feature: Written) -> SiteType | None:
    kind = TYPE_OF.get(feature.kind.lower()) or _OTHER_TYPE_OF.get(feature.kind.lower())
    return "metal_binding" if kind == "ligand_binding" and _METAL.search(feature.ligand.strip()) else kind


def _in_order(sites: Iterable[KnownSite]) -> tuple[KnownSite, ...]:
    return tuple(sorted(sites, key=lambda site: (*site[:3], site.partner or 0)))


def merged(first: Known, second: Known) -> Known:
    """What two sources say of one protein."""
    return Known(
        sites=_in_order({*first.sites, *second.sites}),
        covered=first.covered | second.covered,
        left_out=max(first.left_out, second.left_out),
        ligands=tuple(sorted({*first.ligands, *second.ligands})),
        regions=_regions_in_order({*first.regions, *second.regions}),
        also_covered=first.also_covered | second.also_covered,
    )


def _regions_in_order(regions: Iterable[KnownRegion]) -> tuple[KnownRegion, ...]:
    return tuple(sorted(regions, key=lambda region: (region.start, region.end, region.type, region.name)))


def _with_regions(known: Known, features: Iterable[Written], covered: Iterable[str]) -> Known:
    regions = set()
    certain = set(covered)
    for feature in features:
        kind = REGION_TYPE_OF.get(feature.kind.lower())
        if kind is None or feature.isoform:
            continue
        if feature.start is None or feature.end is None:
            certain.discard(kind)
        else:
            regions.add(KnownRegion(kind, feature.start, feature.end, family_name(kind, feature.note)))
    return known._replace(regions=_regions_in_order(regions), also_covered=frozenset(certain))


def gather(
    features: Iterable[Written], covered: Iterable[SiteType] = SITE_TYPES, also_covered: Iterable[str] = REGION_TYPES
) -> Known:
    """What a source's features say of one protein. By default the source is a whole UniProt entry."""
    features = list(features)
    sites = set()
    ligands = set()
    certain = set(covered)
    left_out = 0
    for feature in features:
        if (kind := type_of(feature)) is None:
            continue
        start = feature.start
        end = feature.end
        if feature.isoform or start is None or end is None:
            left_out += 1
            # A site that is somewhere leaves no residue that can be counted as without it.
            certain -= set() if feature.isoform else {kind}
        elif kind == "disulfide" and start != end:
            sites |= {KnownSite(kind, start, start, end), KnownSite(kind, end, end, start)}
        else:
            sites.add(KnownSite(kind, start, end))
            # Before 2022 the ligand was named in the description.
            if kind.endswith("_binding") and (ligand := ligand_name(feature.ligand.strip() or feature.note)):
                ligands.add(KnownLigand(ligand, start, end))
    known = Known(_in_order(sites), frozenset(certain), left_out, tuple(sorted(ligands)))
    return _with_regions(known, features, also_covered)
