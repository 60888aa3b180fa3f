"""What a feature's sites look like: a profile of all its strong ones, and a few of them in full."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from foldlens.features.measured_labels.labeller import Activity
from foldlens.features.measured_labels.term_table import TermTable, pack, pick
from foldlens.features.measured_labels.terms import describe
from foldlens.features.portraits import PortraitBuilder
from foldlens.features.residue_properties import NONE, SHAPES, SOURCES
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import ALPHABET

_EXAMPLES_PER_ROLE = {"strong": 8, "weak": 4, "held-out": 5}
_CONTEXT_RESIDUES = 4
_RESIDUE_PROFILE = (
    "Residue in a helix",
    "Residue in a strand",
    "Residue in a loop",
    "Buried residue",
    "Exposed residue",
    "Residue with 12 or more contacts",
    "Residue with long-range contacts",
    "Residue among the first 12",
    "Residue among the last 12",
)
_RELATIONS = (
    "Disulfide-bonded pairs",
    "Antiparallel strand partners",
    "Parallel strand partners",
    "Helical i to i+4 pairs",
)
_PAIR_PROFILE = (
    *_RELATIONS,
    "Pairs, in contact",
    "Pairs, 8 to 15 Å apart",
    "Pairs, over 15 Å apart",
    "Pairs, 1 to 4 apart in sequence",
    "Pairs, 5 to 11 apart in sequence",
    "Pairs, 12 or more apart in sequence",
    "Pairs between residues in a helix",
    "Pairs between residues in a strand",
    "Pairs between buried residues",
)


class EvidenceCollector:
    """Gathers the evidence for each feature's label.

    `shown` marks the proteins whose sites may be given as examples. The others are the reference set, of which an atlas
    holds only statistics.
    """

    def __init__(self, facts: TermTable, shown: np.ndarray) -> None:
        self.facts = facts
        self.sites = facts.sites
        self.residues = facts.sites.population.residues
        self._shown = shown[self.sites.proteins]
        self._decoys = np.flatnonzero(self._shown & self.sites.held)

        self._rows = {describe([term], self.sites.are_pairs): row for row, term in enumerate(facts.terms)}
        names = _PAIR_PROFILE if self.sites.are_pairs else _RESIDUE_PROFILE
        self._profile = {name: self._rows[name] for name in names}
        self._marked, self._annotated = (
            pack(np.asarray(columns.any(1))[self.sites.ends].any(0))
            for columns in (self.residues.marks, self.residues.covered)
        )
        self._portraits = PortraitBuilder(facts)
        self._described_end: Callable[[int], dict[str, Any]] = lru_cache(1 << 16)(self._describe_end)

    def _describe_end(self, row: int) -> dict[str, Any]:
        """What is known about one residue, which is a whole site or one end of a pair."""
        residues = self.residues
        population = self.sites.population
        sequence = population.proteins[population.protein_of[row]].sequence
        at = int(residues.position[row]) - 1
        before = sequence[max(0, at - _CONTEXT_RESIDUES) : at]
        after = sequence[at + 1 : at + 1 + _CONTEXT_RESIDUES]

        known = {kind for kind, marked in zip(SITE_TYPES, residues.marks[row], strict=True) if marked}
        if residues.bonded[row, 0] != NONE:
            known.add("disulfide")

        structural = {
            "shape": SHAPES[residues.shape[row]],
            "exposure": round(100 * float(residues.exposure[row])),
            "contacts": int(residues.contacts[row]),
            "far_contacts": int(residues.far_contacts[row]),
        }
        return {
            "position": at + 1,
            "context": f"{before}[{sequence[at]}]{after}",
            "known": sorted(known),
            **(structural if residues.placed[row] else {}),
        }

    def _describe_sites(self, role: str, activity: Activity, peak: float) -> list[dict[str, Any]]:
        facts = self.facts
        found = []
        relations = {name: facts.all_of([self._rows[name]], activity.sites) for name in _RELATIONS if facts.pairs}
        for index, (site, value) in enumerate(zip(*activity, strict=True)):
            ends = self.sites.ends[:, site].tolist()
            placed = facts.pairs and np.isfinite(facts.pairs.distance[site])
            found.append(
                {
                    "role": role,
                    "protein": self.sites.population.proteins[self.sites.proteins[site]].id,
                    "source": SOURCES[self.residues.source[ends[0]]],
                    "strength": round(100 * float(value) / peak),
                    "ends": [self._described_end(row) for row in ends],
                    "distance": round(float(facts.pairs.distance[site])) if facts.pairs and placed else None,
                    "relation": next((name.lower() for name, truth in relations.items() if truth[index]), None),
                }
            )
        return found

    def _strongest_per_cluster(self, activity: Activity, most: int) -> Activity:
        """The strongest sites, with at most one from each homology cluster."""
        ordered = activity.where(np.argsort(-activity.values, kind="stable"))
        return ordered.where(np.sort(np.unique(self.sites.clusters[ordered.sites], return_index=True)[1])[:most])

    def _example_sites(self, activity: Activity, threshold: float, random: np.random.Generator) -> list[dict[str, Any]]:
        """Strong, weak and held-out sites, and as many silent decoys as there are held-out ones."""
        peak = float(activity.values.max(initial=0))
        activity = activity.where(self._shown[activity.sites])
        held = self.sites.held[activity.sites]
        values = activity.values
        groups = {
            "strong": ~held & (values >= threshold),
            "weak": ~held & (values < 0.6 * threshold),
            "held-out": held & (values >= threshold),
        }
        chosen = {
            role: self._strongest_per_cluster(activity.where(group), _EXAMPLES_PER_ROLE[role])
            for role, group in groups.items()
        }

        if tests := len(chosen["held-out"].sites):
            drawn = np.setdiff1d(random.choice(self._decoys, 4 * tests), activity.sites)
            decoys = random.permutation(drawn)[:tests]
            chosen["decoy"] = Activity(decoys, np.zeros(len(decoys)))
        return [site for role, some in chosen.items() for site in self._describe_sites(role, some, peak)]

    def evidence(self, activity: Activity, threshold: float, random: np.random.Generator) -> dict[str, Any]:
        """The fields of an `Evidence`. Its statistics are of the choosing side."""
        strong = activity.sites[~self.sites.held[activity.sites] & (activity.values >= threshold)]
        weights = self.sites.weights[strong]

        def share(truth: np.ndarray, defined: np.ndarray) -> float | None:
            return float(weights @ (truth & defined) / (weights @ defined)) if defined.any() else None

        bits = self.facts.bits
        profile = [
            (name, share(pick(bits[row], strong), pick(bits[self.facts.defined_row[row]], strong)))
            for name, row in self._profile.items()
        ]
        ends = self.sites.ends[:, strong]
        letters = np.bincount(self.residues.letter[ends].ravel(), np.tile(weights, len(ends)), len(ALPHABET))
        return {
            "portrait": self._portraits.portrait(activity, strong),
            "profile": [(name, round(value, 2)) for name, value in profile if value is not None],
            "dominant_residue": ALPHABET[letters.argmax()] if len(strong) else None,
            "purity": letters.max() / letters.sum() if len(strong) else None,
            "annotation_density": share(pick(self._marked, strong), pick(self._annotated, strong)),
            "sites": self._example_sites(activity, threshold, random),
        }
