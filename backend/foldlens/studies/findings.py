"""What a part of a study hands back."""

from collections.abc import Iterator
from typing import NamedTuple

from foldlens.bootstrap import Estimate
from foldlens.taps import Tap


class Finding(NamedTuple):
    figure: str
    item: str | Tap
    series: str
    estimate: Estimate


class Lacking(Exception):
    """Raised if a part cannot run at all, and yielded for a row that it cannot give. The message says why."""


Findings = Iterator[Finding | Lacking]


def spread(values: list[float]) -> Estimate:
    """Of a few shuffles: their mean and range."""
    return Estimate(sum(values) / len(values), min(values), max(values))
