"""From a detector's rule to its calls. Fitting, scoring and annotation all come through here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from foldlens.features.store import FeatureStore
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.records import Calibration, Contribution, Rule
from foldlens.taps import Tap

WINDOWS: dict[SiteType, int] = {"transmembrane": 7, "signal_peptide": 7}
"""The types that are spans, and how many residues their activations are averaged over."""
_SHOWN_FEATURES = 5
_SHORTEST_SPAN = 8
_LONGEST_MEMBRANE_SPAN = 36
_LATEST_SIGNAL_START = 10


class Calls(NamedTuple):
    """Runs of rows, `start` to `stop` exclusive, each with its mean logit."""

    starts: np.ndarray
    stops: np.ndarray
    logits: np.ndarray

    def where(self, chosen: np.ndarray) -> "Calls":
        return Calls(*(part[chosen] for part in self))


@dataclass(frozen=True, eq=False)
class Codes:
    """The `single` and `lm` codes of whole proteins, side by side, one row a residue."""

    features: Sequence[str]
    roots: sparse.csc_array
    """Square roots of activations: that a feature fires says more than how strongly."""
    letters: np.ndarray
    positions: np.ndarray

    @classmethod
    def of(cls, by_tap: Mapping[Tap, sparse.sparray], letters: np.ndarray, positions: np.ndarray) -> "Codes":
        features = [tap.feature(index) for tap, code in by_tap.items() for index in range(code.shape[1])]
        parts = [sparse.csc_array((len(letters), 0), dtype=np.float32), *by_tap.values()]
        return cls(features, sparse.hstack(parts, "csc").sqrt(), letters, positions)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {feature: column for column, feature in enumerate(self.features)}

    @cached_property
    def activations(self) -> sparse.csc_array:
        return self.roots.power(2)

    @lru_cache(2)  # noqa: B019
    def averaging(self, window: int) -> sparse.csr_array:
        """The matrix that takes the mean over each residue's window, within its own chain."""
        chains = np.cumsum(self.positions == 1)
        count = len(self.positions)
        centres = np.arange(count)[:, None]
        rows, others = np.broadcast_arrays(centres, centres + np.arange(window) - window // 2)
        inside = (others >= 0) & (others < count) & (chains[others.clip(0, count - 1)] == chains[rows])
        shares = (inside / inside.sum(1, keepdims=True)).astype(np.float32)
        return sparse.csr_array((shares[inside], (rows[inside], others[inside])), (count, count))

    def contributions(self, rule: Rule) -> sparse.sparray:
        """What each of the rule's features adds to each residue's logit."""
        columns = self.roots[:, [self.columns[feature] for feature in rule.weights]]
        return self.averaging(rule.window) @ (columns * np.array(list(rule.weights.values())))

    def logits(self, rule: Rule) -> np.ndarray:
        """The rule's logit at each residue: minus infinity where it does not allow the residue's type."""
        bias = np.array([rule.bias.get(letter, -np.inf) for letter in ALPHABET])
        return np.asarray(bias[self.letters] + self.contributions(rule).sum(1))


def _split_long_span(start: int, stop: int, logits: np.ndarray) -> list[tuple[int, int]]:
    """Two membrane spans with a tight turn between them can run together: part them at their weakest residue."""
    if stop - start <= _LONGEST_MEMBRANE_SPAN:
        return [(start, stop)]
    margin = _LONGEST_MEMBRANE_SPAN // 2 - 3
    cut = start + margin + int(logits[start + margin : stop - margin].argmin())
    return _split_long_span(start, cut, logits) + _split_long_span(cut + 1, stop, logits)


def candidates(kind: SiteType, logits: np.ndarray, positions: np.ndarray) -> Calls:
    """Every residue that could be called or, for a span, every run of residues that are likelier in than out."""
    if kind not in WINDOWS:
        rows = np.flatnonzero(np.isfinite(logits))
        return Calls(rows, rows + 1, logits[rows])

    inside = logits > 0
    continued = inside & np.roll(inside, 1) & (positions > 1)
    starts = np.flatnonzero(inside & ~continued)
    stops = np.flatnonzero(inside & ~np.roll(continued, -1)) + 1
    runs = [run for run in zip(starts.tolist(), stops.tolist(), strict=True) if run[1] - run[0] >= _SHORTEST_SPAN]
    if kind == "transmembrane":
        runs = [part for run in runs for part in _split_long_span(*run, logits)]

    means = np.array([logits[start:stop].mean() for start, stop in runs])
    starts, stops = np.array(runs, int).reshape(-1, 2).T
    if kind == "signal_peptide":  # It begins with the chain, though its first residues look least like one.
        starts = np.where(positions[starts] <= _LATEST_SIGNAL_START, starts - positions[starts] + 1, starts)
    return Calls(starts, stops, means)


class SiteCandidates(NamedTuple):
    """What one detector makes of one protein, whether it is a sparse rule or an output of a head."""

    type: SiteType
    ligand: str | None
    calibration: Calibration
    every: Calls
    made: Calls
    """Those that reach the threshold."""
    causes: Callable[[int, int], dict[str, Any]]
    """For a run of rows: the fields of its call that say which features argue for it."""


def strongest_causes(features: FeatureStore, logits: Mapping[str, float]) -> list[Contribution]:
    """The few features that add most to a call's log-odds."""
    names = sorted((name for name in logits if logits[name] > 0), key=lambda name: -logits[name])[:_SHOWN_FEATURES]
    labels = features.shown_labels(names)
    return [Contribution(id=name, label=labels[name], logit=round(logits[name], 2)) for name in names]
