"""From a few proteins' attributions to the atlas's edges.

Each target is traced on some of the proteins where it fires, at a few points of the path. Its attribution per unit of
activation on those is scaled to its mean activation on all that were surveyed.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import stats

STEPS = {"single": 2, "pair": 3}
"""Gauss-Legendre steps, by the source's track. A pair code's gradient peaks sharply early on the path."""
FEWEST_PROTEINS = 4
_CLEAR_ERRORS = 2
_SIGN_LEVEL = 0.05


class Estimate(NamedTuple):
    weights: Float[np.ndarray, " sources"]
    errors: Float[np.ndarray, " sources"]
    clear: np.ndarray
    """Whether each weight stands clear of its noise."""


def choose_proteins(activations: Float[np.ndarray, " proteins"], lengths: np.ndarray, most: int) -> np.ndarray:
    """Those that give a target the most activation for their cost, which grows as the square of the length."""
    ranked = np.argsort(-activations / np.square(lengths), kind="stable")
    return np.sort(ranked[: min(most, np.count_nonzero(activations))])


def estimate_edges(
    attributions: Float[np.ndarray, "traced sources"], traced: np.ndarray, activations: Float[np.ndarray, " proteins"]
) -> Estimate:
    """`traced` indexes the target's `activations`. The errors are those of a ratio of means."""
    count = len(traced)
    own = activations[traced]
    ratios = attributions.sum(0) / own.sum()
    residuals = attributions - own[:, None] * ratios
    errors = np.sqrt(np.square(residuals).sum(0) / (count * (count - 1))) / own.mean()
    # One protein can leave an edge's size in doubt while all of them agree on its sign.
    agreeing = np.count_nonzero(attributions * ratios > 0, axis=0)
    present = np.count_nonzero(attributions, axis=0)
    by_chance = 2 * stats.binom.sf(agreeing - 1, present, 0.5)
    clear = (np.abs(ratios) > _CLEAR_ERRORS * errors) | (by_chance < _SIGN_LEVEL)
    return Estimate(ratios * activations.mean(), errors * activations.mean(), clear)
