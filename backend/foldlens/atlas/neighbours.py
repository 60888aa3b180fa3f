"""The atlas's proteins whose pooled code is most like a given one."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa

from foldlens.taps import Tap

_SHARED_FEATURES = 5


def pooling_tap(taps: Iterable[Tap]) -> Tap:
    """The language model's last, which knows families best; else the trunk's last."""
    return max(taps, key=lambda tap: (("pair", "single", "lm").index(tap.track), tap.block))


class Neighbours:
    """Cosine similarity, with each feature weighted by how few proteins have it."""

    def __init__(self, shards: Iterable[pa.MapArray], size: int) -> None:
        from scipy import sparse  # The first page should not wait for SciPy.

        parts = (sparse.csr_array((codes.items, codes.keys, codes.offsets), (len(codes), size)) for codes in shards)
        # By column, so that a query reads only its own features' proteins.
        self._codes = codes = sparse.vstack(list(parts), "csr").tocsc()
        having = np.diff(codes.indptr)
        self._weights = np.log((codes.shape[0] + 1) / (having + 0.5)).astype(np.float32)
        codes.data *= self._weights.repeat(having)
        codes.data /= np.sqrt(codes.power(2).sum(1))[codes.indices]

    def nearest(self, pooled: Mapping[int, float], most: int) -> list[tuple[int, float]]:
        features = list(pooled)
        query = np.array(list(pooled.values()), np.float32) * self._weights[features]
        scores = self._codes[:, features] @ (query / (np.linalg.norm(query) or 1))
        least = np.partition(scores, -min(most, len(scores)))[-min(most, len(scores))]
        best = np.flatnonzero((scores >= least) & (scores > 0))
        return [(int(at), float(scores[at])) for at in best[np.argsort(-scores[best], kind="stable")[:most]]]

    def shared(self, pooled: Mapping[int, float], protein: int) -> list[int]:
        """The few features that add most to one protein's similarity."""
        features = np.array(list(pooled))
        theirs = self._codes[[protein] * len(features), features]
        shares = theirs * np.array(list(pooled.values())) * self._weights[features]
        return [int(features[at]) for at in np.argsort(-shares, kind="stable")[:_SHARED_FEATURES] if shares[at] > 0]
