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
_MIN_STANDARD_ERRORS = 2
_SIGN_TEST_LEVEL = 0.05


class Estimate(NamedTuple):
    weights: Float[np.ndarray, " sources"]
    errors: Float[np.ndarray, " sources"]
    clear: np.ndarray
    """Whether each weight stands clear of its noise."""


def choose_proteins(activations: Float[np.ndarray, " proteins"], lengths: np.ndarray, most: int) -> np.ndarray:
    """Indices of the proteins that give a target the most activation for their cost, the square of their length."""
    ranked = np.argsort(-activations / np.square(lengths), kind="stable")
    return np.sort(ranked[: min(most, np.count_nonzero(activations))])


def estimate_edges(
    attributions: Float[np.ndarray, "traced sources"], traced: np.ndarray, activations: Float[np.ndarray, " proteins"]
) -> Estimate:
    """One target's edge weights, with the standard errors of a ratio of means.

    `activations` has the target's total on each surveyed protein, and `traced` says which of those were traced.
    """
    count = len(traced)
    traced_activations = activations[traced]
    ratios = attributions.sum(0) / traced_activations.sum()
    residuals = attributions - traced_activations[:, None] * ratios
    errors = np.sqrt(np.square(residuals).sum(0) / (count * (count - 1))) / traced_activations.mean()

    # One protein can leave an edge's size in doubt while all of them agree on its sign.
    agreeing = np.count_nonzero(attributions * ratios > 0, axis=0)
    present = np.count_nonzero(attributions, axis=0)
    sign_test_p = 2 * stats.binom.sf(agreeing - 1, present, 0.5)
    clear = (np.abs(ratios) > _MIN_STANDARD_ERRORS * errors) | (sign_test_p < _SIGN_TEST_LEVEL)
    return Estimate(ratios * activations.mean(), errors * activations.mean(), clear)
