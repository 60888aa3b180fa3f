"""The stores that a showcase is chosen from, and what makes a protein or a feature worth showing."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from foldlens.atlas.example_store import ExampleStore
from foldlens.atlas.finding_store import FindingStore
from foldlens.atlas.protein_store import ProteinStore
from foldlens.atlas.records import ProteinEntry
from foldlens.circuits.store import CircuitStore
from foldlens.features.label_records import GOOD_FIT, STRONG_SHARE, Category
from foldlens.features.records import Example, Feature
from foldlens.features.store import FeatureStore
from foldlens.proteins.records import Activations
from foldlens.provenance import ModelInfo

_LEGIBLE_LENGTHS = (90, 220)  # A shorter chain is often one helix, and a longer one hides its own inside.
_ANNOTATED_CATEGORIES = ("disulfide", "domain or motif", "functional site")
_WEIGHED_FEATURES = 60
_TELLING_ENRICHMENT = 100
"""A label that is this many times commoner at its feature's sites than elsewhere says as much as a label can."""


def legibility(protein: ProteinEntry) -> float:
    """From 0 to 1: how well a picture of this fold can be trusted and read."""
    shortest, longest = _LEGIBLE_LENGTHS
    return (protein.confidence / 100) ** 2 * min(1, protein.length / shortest, longest / protein.length)


def strong_sites(activations: Activations) -> list[tuple[int, ...]]:
    """The residues, or pairs, where a feature has at least half of its peak in this protein."""
    ends = [activations.i] if activations.j is None else [activations.i, activations.j]
    least = STRONG_SHARE * max(activations.values, default=0)
    return [tuple(site) for value, *site in zip(activations.values, *ends, strict=True) if value >= least]


@dataclass(frozen=True)
class Subjects:
    model: ModelInfo
    features: FeatureStore
    proteins: ProteinStore
    examples: ExampleStore
    findings: FindingStore
    circuits: CircuitStore

    def entries(self, proteins: Iterable[str]) -> list[ProteinEntry]:
        numbers = list(map(self.proteins.number, proteins))
        return [ProteinEntry(**row) for row in self.proteins.at(numbers, ProteinEntry.model_fields)]

    def entry(self, protein: str) -> ProteinEntry:
        return self.entries([protein])[0]

    def sequence(self, protein: str) -> str:
        return self.proteins.as_input(protein).sequence

    def compactness(self, protein: str) -> float:
        """Near 1 for a globular fold, and far less for a long helix, which is as confident but shows little."""
        ca = self.proteins.trace(protein)
        globular_radius = 2.2 * len(ca) ** 0.38  # The usual radius of gyration of a folded chain, in Å.
        return float(min(1, globular_radius / np.sqrt((ca**2).sum(1).mean())))

    def _label_merit(self, feature: Feature) -> float:
        """A label is worth more if it fits, is true of few other sites, and has few clauses."""
        label = self.features.labels(feature.id)[0]
        measured = label.measurement
        if measured is None or label.plain or label.label != feature.label:
            return 0
        if measured.scored_on is None and label.category not in _ANNOTATED_CATEGORIES:
            return 0  # It speaks of the sequence alone.
        enrichment = min(_TELLING_ENRICHMENT, measured.fit / max(measured.background, 1e-9))
        return measured.fit * math.log(max(1, enrichment)) / (1 + len(label.label) / 60 + label.label.count(","))

    def well_labelled(self, category: Category) -> list[Feature]:
        """The features of a category whose measured labels fit on held-out proteins, the most telling first."""
        table = self.features.table()
        fits = pc.and_(pc.equal(table["category"], category), pc.greater_equal(table["label_score"], GOOD_FIT))
        places = np.flatnonzero(pc.fill_null(pc.and_(fits, pc.is_valid(table["example_max"])), False))
        scores = np.asarray(table["label_score"].take(places))
        features = self.features.at(places[np.argsort(-scores, kind="stable")[:_WEIGHED_FEATURES]])
        merits = {feature.id: self._label_merit(feature) for feature in features}
        return sorted((one for one in features if merits[one.id] > 0), key=lambda one: -merits[one.id])

    def strong_examples(self, feature: Feature) -> list[Example]:
        """Those that are strong enough for its label to speak of them, the most legible first."""
        strong = [one for one in self.examples.of_feature(feature.id) if one.max >= STRONG_SHARE * feature.max]
        return sorted(strong, key=lambda one: -legibility(self.entry(one.protein)))

    def stored_activations(self, feature: str, protein: str) -> Activations | None:
        """Where a feature fires on a protein, if the atlas has kept that."""
        findings = self.findings.of(protein)
        kept = [one.activations for one in (findings.notable if findings else []) if one.id == feature]
        kept += [one.activations for one in self.examples.of_feature(feature) if one.protein == protein]
        return next(iter(kept), None)
