"""What a part of a study returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from foldlens import bootstrap
from foldlens.bootstrap import Estimate
from foldlens.taps import Tap


class Finding(NamedTuple):
    """One row of a figure."""

    figure: str
    item: str | Tap
    series: str
    estimate: Estimate


class MissingData(Exception):
    """Raised if a part cannot go on, and yielded in place of a row that it cannot give. The message says why."""

    def __init__(self, message: str, description: str = "") -> None:
        """`description` is of the proteins that were given, when all of them had to be left out."""
        super().__init__(message)
        self.description = description


Findings = Iterator[Finding | MissingData]


class PartResult(NamedTuple):
    description: str
    """What the findings were measured on."""
    findings: Iterable[Finding | MissingData]
    """These may be computed as they are read, and so may raise `MissingData` partway."""
    uses_proteins: bool = True
    """If so, even a figure with no rows carries the description, which says what was tried and what was left out."""


def means_over_proteins(
    figure: str, taps: Sequence[Tap], series: Sequence[str], scores: Sequence[Mapping[str, np.ndarray]]
) -> Findings:
    """`scores` holds, for each of some unrelated proteins and each tap, one value for each of the `series`."""
    for tap in taps:
        columns = np.stack([protein[str(tap)] for protein in scores]).T
        for name, column in zip(series, columns, strict=True):
            yield Finding(figure, tap, name, bootstrap.mean(column, np.arange(len(column))))


def mean_and_range(values: list[float]) -> Estimate:
    """The summary of a few shuffles, which are too few for a bootstrap."""
    return Estimate(sum(values) / len(values), min(values), max(values))
