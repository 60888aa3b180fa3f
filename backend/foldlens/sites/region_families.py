"""The families of region that a head can name, and where each lies in the reference.

UniProt and Pfam often name the same domain. A Pfam family that mostly coincides with one of UniProt's is merged into
it, which gives the call both a familiar name and an accession.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from foldlens.proteins.known_regions import PFAM, KnownRegion, RegionType
from foldlens.proteins.sequences import Protein
from foldlens.sites.head_records import Family
from foldlens.sites.head_training_set import Reference

_FEWEST_PROTEINS = 3
_SAME_REGION = 0.5  # Of the longer of two regions.
_MERGED_SHARE = 0.6  # Of a Pfam family's matches, on proteins that UniProt's regions are known for.
_LONGEST_LINKER = 12
_FEWEST_TANDEMS = 3

Key = tuple[RegionType, str]
"""A family's type, and UniProt's name for it or else its Pfam accession."""


def _overlap(one: KnownRegion, other: KnownRegion) -> int:
    return min(one.end, other.end) - max(one.start, other.start) + 1


def _coincide(one: KnownRegion, other: KnownRegion) -> bool:
    return _overlap(one, other) >= _SAME_REGION * (max(one.end - one.start, other.end - other.start) + 1)


def _merged_pfam_families(proteins: Sequence[Protein]) -> dict[str, Key]:
    """For each Pfam accession that is merged, the UniProt family that it joins."""
    twins: dict[str, Counter[Key | None]] = defaultdict(Counter)
    for protein in proteins:
        regions = protein.known.regions
        for match in regions:
            if match.pfam and "domain" in protein.known.also_covered:
                same = (one for one in regions if one.name and not one.pfam and _coincide(one, match))
                twins[match.pfam][next(((one.type, one.name) for one in same), None)] += 1
    merged = {}
    for accession, counts in sorted(twins.items(), key=lambda item: -item[1].total()):
        ((twin, count),) = counts.most_common(1)
        if twin and count >= _MERGED_SHARE * counts.total():
            merged[accession] = twin
    return merged


def _period(copies: Iterable[list[KnownRegion]]) -> int | None:
    """The usual distance from one copy's start to the next, if the family's copies come in tandem."""
    steps = [
        second.start - first.start
        for regions in copies
        for first, second in pairwise(sorted(regions))
        if 0 < second.start - first.end <= _LONGEST_LINKER
    ]
    return int(np.median(steps)) if len(steps) >= _FEWEST_TANDEMS else None


class KnownFamilies:
    def __init__(self, reference: Reference) -> None:
        proteins = reference.proteins
        merged = _merged_pfam_families(proteins)
        copies: dict[Key, dict[int, list[KnownRegion]]] = defaultdict(lambda: defaultdict(list))
        unnamed = np.zeros(len(reference.letters), bool)
        for number, protein in enumerate(proteins):
            # UniProt's regions come first, so that a match to Pfam adds a copy only where UniProt has none.
            for region in sorted(protein.known.regions, key=lambda one: one.pfam is not None):
                if not region.name:
                    unnamed[reference.rows_of(number)][region.start - 1 : region.end] = True
                    continue
                own = copies[merged.get(region.pfam or "", (region.type, region.pfam or region.name))][number]
                if not (region.pfam and any(_overlap(region, other) > 0 for other in own)):
                    own.append(region)

        self.unnamed = unnamed
        """The residues in a region that has no name, and so may be of any family."""
        accessions = {key: accession for accession, key in reversed(merged.items())}
        keys = sorted(key for key in copies if len(copies[key]) >= _FEWEST_PROTEINS)
        self.families: list[Family] = []
        self.spans: list[np.ndarray] = []
        """For each family, each copy's first row and the row after its last."""
        for key in keys:
            regions = [region for own in copies[key].values() for region in own]
            from_pfam = regions[0].pfam == key[1]
            family = Family(
                type=key[0],
                name=regions[0].name if from_pfam else key[1],
                pfam=key[1] if from_pfam else accessions.get(key),
                source=PFAM if from_pfam else None,
                length=int(np.median([region.end - region.start + 1 for region in regions])),
                period=_period(copies[key].values()),
            )
            self.families.append(family)
            spans = [
                (reference.firsts[number] + region.start - 1, reference.firsts[number] + region.end)
                for number, own in copies[key].items()
                for region in own
            ]
            self.spans.append(np.array(spans))

        self.covered = np.array(
            [
                [(family.source or family.type) in protein.known.also_covered for family in self.families]
                for protein in proteins
            ],
            bool,
        )
        """For each protein and family: whether having no copy on record means that there is none."""
        rows = [np.concatenate([np.arange(*span) for span in spans]) for spans in self.spans]
        columns = np.arange(len(keys)).repeat(list(map(len, rows)))
        entries = np.ones(len(columns), bool), (np.concatenate([np.zeros(0, int), *rows]), columns)
        self.inside = sparse.csr_array(entries, (len(unnamed), len(keys)))
        """For each residue and family: whether it lies in a copy."""

        self.counts: dict[tuple[RegionType, str | None], np.ndarray] = defaultdict(lambda: np.zeros(len(proteins), int))
        """By type and source: each protein's named regions, with those of families too rare to be learned."""
        for key, by_protein in copies.items():
            for number, own in by_protein.items():
                self.counts[key[0], PFAM if own and own[0].pfam == key[1] else None][number] += len(own)

    @property
    def groups(self) -> dict[tuple[RegionType, str | None], list[int]]:
        """The families' numbers, by type and source. Each group's calls are calibrated and scored together."""
        groups = defaultdict(list)
        for number, family in enumerate(self.families):
            groups[family.type, family.source].append(number)
        return groups
