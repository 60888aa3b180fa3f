"""Which of a dictionary's features stand out on one protein."""

from collections.abc import Collection
from typing import Any

import numpy as np

from foldlens.dictionaries.activations import PAIR_SITES, Firing
from foldlens.features.records import Highlight, Ranking
from foldlens.taps import Tap, parse_feature

_TOP = 10
_HIGHLIGHTED_FEATURES = 3
_HIGHLIGHTED_RESIDUES = 10
_POOLED = 256


def _top(score: np.ndarray, most: int) -> list[int]:
    """A tie goes to the lower index."""
    return [int(index) for index in np.argsort(-score, kind="stable")[:most] if score[index] > 0]


def rank(tap: Tap, firing: Firing) -> Ranking:
    by_max = _top(firing.peaks, _TOP)
    highlight = []
    free = np.ones(firing.sites, bool)
    for feature in [] if firing.is_pair else by_max[:_HIGHLIGHTED_FEATURES]:
        own = firing.features == feature
        chosen = _top(np.bincount(firing.ends[0, own], firing.values[own], firing.sites) * free, _HIGHLIGHTED_RESIDUES)
        free[chosen] = False
        highlight.append(Highlight(feature=tap.feature(feature), positions=[index + 1 for index in chosen]))
    return Ranking(
        tap=str(tap),
        by_max=list(map(tap.feature, by_max)),
        by_prevalence=list(map(tap.feature, _top(firing.counts, _TOP))),
        highlight=highlight,
    )


def ranked_sites(tap: Tap, firing: Firing, ranking: Ranking) -> list[dict[str, Any]]:
    return feature_sites(tap, firing, {parse_feature(name)[1] for name in ranking.by_max + ranking.by_prevalence})


def feature_sites(
    tap: Tap, firing: Firing, features: Collection[int], most_pairs: int = PAIR_SITES
) -> list[dict[str, Any]]:
    """Each feature with where it fires, the strongest first."""
    chosen = np.array(sorted(features), int)
    rows = [
        {
            "id": tap.feature(index),
            "tap": str(tap),
            "track": tap.track,
            "max": float(firing.peaks[index]),
            "prevalence": firing.counts[index] / firing.sites,
            "activations": sites,
        }
        for index, sites in zip(chosen, firing.strongest(chosen, most_pairs).to_pylist(), strict=True)
    ]
    return sorted(rows, key=lambda row: -row["max"])


def pooled(firing: Firing) -> dict[int, float]:
    """A protein in brief: the peaks of its strongest features."""
    return {feature: float(firing.peaks[feature]) for feature in sorted(_top(firing.peaks, _POOLED))}
