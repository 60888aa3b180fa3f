"""Percentile intervals that resample whole groups, such as homology clusters, and the statistics that they are put on.

A statistic is a function of how many times each row was drawn, so nothing is sorted or copied for a resample.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

Statistic = Callable[[np.ndarray], float]


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    groups: int | None = None


def interval(statistic: Statistic, groups: np.ndarray, resamples: int = 1000) -> Estimate:
    """The statistic with its 95% interval. `groups` has an entry for each row, and a lone group gives no interval."""
    names, group = np.unique(groups, return_inverse=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(statistic(np.ones(len(group))))
        count = len(names)
        if count < 2 or not np.isfinite(value):
            return Estimate(value, groups=count)

        random = np.random.default_rng(0)
        draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(resamples))
        values = np.array([statistic(drawn.astype(float)[group]) for drawn in draws])
    low, high = np.percentile(values[np.isfinite(values)], [2.5, 97.5]).tolist()
    return Estimate(value, low, high, count)


def ratio(numerators: np.ndarray, denominators: np.ndarray, groups: np.ndarray, resamples: int = 1000) -> Estimate:
    """The sum of the numerators over the sum of the denominators, with its interval."""
    names, group = np.unique(groups, return_inverse=True)
    above, below = (np.bincount(group, values, len(names)) for values in (numerators, denominators))
    return interval(lambda drawn: float(drawn @ above / (drawn @ below)), names, resamples)


def mean(values: np.ndarray, groups: np.ndarray) -> Estimate:
    return ratio(values, np.ones(len(values)), groups)


def auroc(scores: np.ndarray, truth: np.ndarray) -> Statistic:
    level = np.unique(scores, return_inverse=True)[1]

    def statistic(drawn: np.ndarray) -> float:
        positives, negatives = (np.bincount(level, drawn * side) for side in (truth, ~truth))
        return float(positives @ (negatives.cumsum() - negatives / 2) / (positives.sum() * negatives.sum()))

    return statistic


def r_squared(predicted: np.ndarray, target: np.ndarray) -> Statistic:
    target = target.astype(float)
    errors = (predicted - target) ** 2
    squares = target**2
    return lambda drawn: 1 - drawn @ errors / (drawn @ squares - (drawn @ target) ** 2 / drawn.sum())


def spearman(one: np.ndarray, other: np.ndarray) -> Statistic:
    """Spearman's correlation. The rows are ranked once, and every resample keeps those ranks."""
    x = rankdata(one)
    y = rankdata(other)
    moments = np.stack([x, y, x * x, y * y, x * y])

    def statistic(drawn: np.ndarray) -> float:
        x, y, xx, yy, xy = moments @ drawn / drawn.sum()
        return float((xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y)))

    return statistic


def difference(first: Statistic, second: Statistic) -> Statistic:
    """The first statistic less the second, with both computed on the same resamples."""
    return lambda drawn: first(drawn) - second(drawn)
