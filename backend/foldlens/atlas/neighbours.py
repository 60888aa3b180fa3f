"""The atlas's proteins whose pooled code is most like a given one."""

from collections.abc import Iterable, Mapping

import numpy as np

from foldlens.results.taps import Tap


def pooling_tap(taps: Iterable[Tap]) -> Tap:
    """The language model's last, which knows families best; else the trunk's last."""
    return max(taps, key=lambda tap: (("pair", "single", "lm").index(tap.track), tap.block))


class Neighbours:
    """Cosine similarity, with each feature weighted by how few proteins have it."""

    def __init__(self, proteins: np.ndarray, features: np.ndarray, peaks: np.ndarray, size: int, count: int) -> None:
        self._weights = np.log((count + 1) / (np.bincount(features, minlength=size) + 0.5))
        values = peaks * self._weights[features]
        self._proteins, self._features, self._count = proteins, features, count
        self._values = values / np.sqrt(np.bincount(proteins, values**2))[proteins]

    def similarities(self, pooled: Mapping[int, float]) -> np.ndarray:
        query = np.zeros_like(self._weights)
        query[list(pooled)] = list(pooled.values())
        query *= self._weights
        query /= np.linalg.norm(query) or 1
        return np.bincount(self._proteins, self._values * query[self._features], self._count)
