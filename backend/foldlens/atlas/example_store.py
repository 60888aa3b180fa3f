"""Each feature's strongest proteins, read from either side: a feature's examples, or a protein's features."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from foldlens.atlas.protein_store import ProteinStore
from foldlens.features.records import Example, ExampleTrace, RankedFeature
from foldlens.features.store import FeatureStore
from foldlens.storage import layout
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.rows import Groups, numbered, read_whole, take
from foldlens.taps import Tap


class _Examples(NamedTuple):
    table: pa.Table
    features: np.ndarray
    proteins: np.ndarray
    by_feature: Groups
    by_protein: Groups
    """Like `by_feature`, strongest first."""


class ExampleStore:
    def __init__(self, folder: AtlasFolder, features: FeatureStore, proteins: ProteinStore) -> None:
        self._file = folder.file(layout.EXAMPLES)
        self._features = features
        self._proteins = proteins

    @cached_property
    def _examples(self) -> _Examples:
        """They fit in memory however large the corpus, since each feature has only a few."""
        table = read_whole(self._file, repetitive=["feature", "protein"])
        features = numbered(table["feature"], self._features.places)
        proteins = numbered(table["protein"], self._proteins.numbers)
        order = np.argsort(-table["max"].to_numpy(), kind="stable")
        order = order[(features[order] >= 0) & (proteins[order] >= 0)]
        return _Examples(
            table=table.drop_columns(["feature", "protein"]),
            features=features,
            proteins=proteins,
            by_feature=Groups(features, len(self._features.places), order),
            by_protein=Groups(proteins, len(self._proteins.numbers), order),
        )

    def of_feature(self, feature: str) -> list[Example]:
        rows = self._examples.by_feature.of(self._features.place(feature))
        owners = self._proteins.at(self._examples.proteins[rows], ["id", "name", "length"])
        return [
            Example(protein=owner["id"], **owner, **row)
            for owner, row in zip(owners, take(self._examples.table, rows), strict=True)
        ]

    def traces(self, feature: str) -> list[ExampleTrace]:
        """The backbone of each of its examples, with the strongest site on the side that faces the viewer."""
        traces = []
        for example in self.of_feature(feature):
            ca = self._proteins.trace(example.protein, example.activations.i[:1])
            traces.append(ExampleTrace(protein=example.protein, ca=ca.round(1).tolist()))
        return traces

    def count_of_protein(self, protein: str) -> int:
        return len(self._examples.by_protein.of(self._proteins.number(protein)))

    def of_protein(self, protein: str, offset: int = 0, limit: int | None = None) -> list[RankedFeature]:
        """The features that have this protein among their examples: each tap's strongest, then each one's next."""
        number = self._proteins.number(protein)
        examples = self._examples
        rows = examples.by_protein.of(number)
        taps = self._features.tap_numbers[examples.features[rows]]
        ranks = np.zeros(len(rows), int)
        for tap, count in zip(*np.unique(taps, return_counts=True), strict=True):
            ranks[taps == tap] = np.arange(count)
        rows = rows[np.lexsort([taps, ranks])][offset:][:limit]
        length = self._proteins.at([number], ["length"])[0]["length"]
        features = self._features.at(examples.features[rows])
        return [
            RankedFeature(
                **dict(feature) | row,
                tap=str(Tap(feature.track, feature.block)),
                atlas_max=feature.max,
                prevalence=row["count"] / length ** (2 if feature.track == "pair" else 1),
            )
            for feature, row in zip(features, take(examples.table, rows), strict=True)
        ]
