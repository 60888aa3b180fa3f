"""From a few proteins' attributions to the atlas's edges.

Each target is traced on some of the proteins where it fires, each at one point of the path. Its attribution per unit of
activation on those is scaled to its mean activation on all that were surveyed.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import stats

POINTS = 4
"""Protein n is traced at the midpoint of part `n % POINTS` of the path."""
FEWEST_PROTEINS = 4
_LEVEL = 0.01


class Estimate(NamedTuple):
    weights: Float[np.ndarray, " sources"]
    errors: Float[np.ndarray, " sources"]
    clear: np.ndarray
    """Whether each weight stands clear of its noise."""


def choose_proteins(activations: Float[np.ndarray, " proteins"], most: int) -> np.ndarray:
    """Where a target is strongest, taking each point of the path in turn."""
    ranked = np.argsort(-activations, kind="stable")[: np.count_nonzero(activations)]
    points = ranked % POINTS
    turns = np.choose(points, np.cumsum(points == np.arange(POINTS)[:, None], axis=1))
    return np.sort(ranked[np.argsort(turns, kind="stable")[:most]])


def estimate_edges(
    attributions: Float[np.ndarray, "traced sources"], traced: np.ndarray, activations: Float[np.ndarray, " proteins"]
) -> Estimate:
    """`traced` indexes the target's `activations`. The errors are those of a ratio of means."""
    count, own = len(traced), activations[traced]
    ratios = attributions.sum(0) / own.sum()
    residuals = attributions - own[:, None] * ratios
    errors = np.sqrt(np.square(residuals).sum(0) / (count * (count - 1))) / own.mean()
    clear = np.abs(ratios) > stats.t.isf(_LEVEL / 2, count - 1) * errors
    return Estimate(ratios * activations.mean(), errors * activations.mean(), clear)
