"""What every study works with: the atlas, its model, the inputs, and the cache of folds."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from rich.progress import Progress

from foldlens.analysis.analyzer import Analyzer
from foldlens.proteins.homology import clusters
from foldlens.proteins.sequences import Protein, corpus_checksum
from foldlens.studies.cohort import Cohort
from foldlens.studies.exclusion import FittedProteins
from foldlens.studies.findings import MissingData
from foldlens.studies.inputs import Inputs
from foldlens.studies.observations import observe
from foldlens.studies.result_cache import ResultCache
from foldlens.studies.selection import ProteinSelector
from foldlens.taps import Tap, Track

Item = TypeVar("Item")


def _read_from_each(paths: Sequence[Path], name: str) -> Iterator[np.ndarray]:
    for path in paths:
        with np.load(path) as stored:
            yield stored[name]


class StudyContext:
    def __init__(
        self,
        analyzer: Analyzer,
        inputs: Inputs,
        fitted: FittedProteins | None,
        cache_folder: Path,
        progress: Progress,
        max_proteins: int = 500,
        max_length: int = 400,
    ) -> None:
        self.analyzer = analyzer
        self.atlas = analyzer.atlas
        self.inputs = inputs
        self.select = ProteinSelector(self.atlas, inputs, fitted, max_proteins, max_length)
        self.cache = ResultCache(cache_folder, analyzer)
        self.sizes = {Tap.parse(name): info.features for name, info in self.atlas.manifest.dictionaries.items()}
        """The number of features at each tap."""
        self._progress = progress
        self._cohorts: dict[tuple[int, ...], Cohort] = {}

    def taps(self, track: Track) -> list[Tap]:
        taps = sorted(tap for tap in self.sizes if tap.track == track)
        if not taps:
            raise MissingData(f"The atlas has no {track} dictionary.")
        return taps

    def with_progress(self, title: str, items: Sequence[Item]) -> Iterator[Item]:
        task = self._progress.add_task(title, total=len(items))
        for item in items:
            yield item
            self._progress.advance(task)
        self._progress.remove_task(task)

    def _observation_file(self, protein: Protein) -> Path:
        compute = partial(observe, self.analyzer.encoder, self.analyzer.caller, protein)
        return self.cache.file(corpus_checksum([protein]), compute)

    def cohort(self, proteins: list[Protein]) -> Cohort:
        """The proteins' observations. Those that are not yet in the cache are folded now."""
        key = tuple(map(id, proteins))
        if key not in self._cohorts:
            paths = [self._observation_file(protein) for protein in self.with_progress("Folding", proteins)]
            homology = clusters([protein.sequence for protein in proteins])
            self._cohorts[key] = Cohort(proteins, homology, partial(_read_from_each, paths), self.sizes)
        return self._cohorts[key]
