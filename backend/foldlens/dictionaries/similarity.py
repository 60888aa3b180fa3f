"""Which features have similar decoder directions.

A track is one residual stream, so its decoders can be compared from block to block.
"""

from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from scipy import sparse
from sklearn.manifold import TSNE
from torch import Tensor
from torch.nn import functional

_PER_TAP = 3
_PERPLEXITY = 10
_TILE = 1024


class DecoderSimilarity(NamedTuple):
    similar: Int[np.ndarray, "features some"]
    """The nearest few at each tap, nearest first."""
    cosines: Float[np.ndarray, "features some"]
    places: Float[np.ndarray, "features 2"]
    """On a map of the unit square."""


def _map_places(nearest: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """t-SNE of the graph of nearest neighbours, whose first column is each feature itself."""
    count, width = nearest.shape
    if count <= 3 * _PERPLEXITY + 2:
        angles = 2 * np.pi * np.arange(count) / count  # Too few to have neighbourhoods.
        return np.column_stack([(1 + np.cos(angles)) / 2, (1 + np.sin(angles)) / 2])
    starts = np.arange(count + 1) * width
    graph = sparse.csr_matrix(((1 - cosines).clip(0).ravel(), nearest.ravel(), starts), (count, count))
    tsne = TSNE(perplexity=_PERPLEXITY, metric="precomputed", init="random", max_iter=500, random_state=0)
    places = tsne.fit_transform(graph)
    return np.asarray((places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9))


def compare_decoders(decoders: list[Float[Tensor, "features width"]]) -> DecoderSimilarity:
    """`decoders` are those of one track's taps. Features are numbered through all of them, in order."""
    rows = functional.normalize(torch.cat(decoders))
    sizes = [len(one) for one in decoders]
    firsts = np.cumsum([0, *sizes[:-1]]).tolist()
    nearest = []
    by_tap = []
    for first in range(0, len(rows), _TILE):
        cosines = rows[first : first + _TILE] @ rows.T
        # The map needs each feature first among its own neighbours, and the lists of similar features need it absent.
        cosines.diagonal(first).fill_(2)
        nearest.append(cosines.topk(min(3 * _PERPLEXITY + 2, len(rows))))
        cosines.diagonal(first).fill_(-2)
        best = [part.topk(min(_PER_TAP, part.shape[1])) for part in cosines.split(sizes, dim=1)]
        indices = torch.cat([start + one.indices for start, one in zip(firsts, best, strict=True)], dim=1)
        values, order = cosines.gather(1, indices).sort(descending=True, stable=True)
        by_tap.append((indices.gather(1, order), values))

    def joined(parts: tuple[Tensor, ...]) -> np.ndarray:
        return torch.cat(parts).cpu().numpy()

    near_cosines, near = map(joined, zip(*nearest, strict=True))
    similar, similar_cosines = map(joined, zip(*by_tap, strict=True))
    return DecoderSimilarity(similar, similar_cosines, _map_places(near, near_cosines))
