"""What sparsity costs, and when HMMER does better: the heads beside two other ways to make their calls.

One is the same head, fitted on what the sparse code keeps of each state. The other copies from the best `phmmer` hit.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from torch import Tensor

from foldlens.sites.calibration import outcome
from foldlens.sites.head_candidates import RegionCall
from foldlens.sites.head_fits import Advance, region_calls, region_lesson, site_lesson, site_logits
from foldlens.sites.head_judging import JudgedCalls, judged_regions, judged_sites
from foldlens.sites.head_records import Comparison, Ranking, SiteDetector
from foldlens.sites.head_training_set import CHOOSING_FOLDS, FOLDS, Reference
from foldlens.sites.homology_transfer import best_hits, copied_regions, copied_sites
from foldlens.sites.records import FEWEST_CALLS, Calibration
from foldlens.sites.region_families import KnownFamilies

SCORED_FOLDS = range(CHOOSING_FOLDS, FOLDS)
_METHODS = ("dense", "code", "transfer")
_MOST_PROTEINS = 2000  # Each is searched for in the whole reference.


def _ranking(calls: JudgedCalls, proteins: np.ndarray, known: int) -> Ranking:
    own = proteins[calls.proteins]
    found = outcome(Calibration(), calls.logits[own], calls.right[own], known)
    return Ranking(best_recall=found.best_recall, average_precision=found.average_precision)


class HeadComparer:
    def __init__(self, reference: Reference, reconstructions: Tensor, seed: int, advance: Advance) -> None:
        self._reference = reference
        self._reconstructions = reconstructions
        self._seed = seed
        self._advance = advance
        chosen = np.random.default_rng(seed).permutation(np.flatnonzero(reference.held))[:_MOST_PROTEINS]
        self._hits = list(best_hits(reference, chosen))
        numbers = np.arange(len(reference.proteins))
        self._compared = np.isin(numbers, chosen)
        self._without_hit = self._compared & ~np.isin(numbers, [hit.protein for hit in self._hits])

    def _comparisons(self, calls: Mapping[str, JudgedCalls], known: np.ndarray, **names: Any) -> Iterator[Comparison]:
        for without_hit, proteins in ((False, self._compared), (True, self._without_hit)):
            if (count := int(known[proteins].sum())) >= FEWEST_CALLS:
                dense, code, transfer = (_ranking(calls[method], proteins, count) for method in _METHODS)
                yield Comparison(
                    **names, without_hit=without_hit, known=count, dense=dense, code=code, transfer=transfer
                )

    def sites(self, truth: np.ndarray, detectors: Sequence[SiteDetector], dense: np.ndarray) -> Iterator[Comparison]:
        reference = self._reference
        on_code = site_lesson(reference, truth, self._seed).unseen_logits(
            self._reconstructions, SCORED_FOLDS, self._advance
        )
        copied = ((hit.protein, copied_sites(reference, truth, hit)) for hit in self._hits)
        methods = {"dense": dense, "code": site_logits(reference, on_code), "transfer": site_logits(reference, copied)}
        for column, detector in enumerate(detectors):
            calls = {}
            for method, logits in methods.items():
                calls[method], known = judged_sites(
                    reference, detector.type, detector.letters, logits[:, column], truth[:, column]
                )
            yield from self._comparisons(calls, known, type=detector.type, variety=detector.ligand)

    def regions(self, known: KnownFamilies, dense: Mapping[int, list[RegionCall]]) -> Iterator[Comparison]:
        reference = self._reference
        on_code = region_lesson(reference, known, self._seed).unseen_logits(
            self._reconstructions, SCORED_FOLDS, self._advance
        )
        copied = {hit.protein: copied_regions(known, hit) for hit in self._hits}
        methods = {"dense": dense, "code": region_calls(known, on_code), "transfer": copied}
        for (kind, source), families in known.groups.items():
            calls = {method: judged_regions(reference, known, found, families) for method, found in methods.items()}
            yield from self._comparisons(calls, known.counts[kind, source], type=kind, variety=source)
