"""The distributions that a feature's page plots: of its activations, and of what surrounds its strong sites."""

from typing import Any

import numpy as np

from foldlens.features.label_records import DISTANCES
from foldlens.features.measured_labels.labeller import Activity
from foldlens.features.measured_labels.term_table import TermTable
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import ALPHABET

_HISTOGRAM_BINS = 20
_LOGO_FLANK = 4
_LETTERS = 20
_FEWEST_BITS = 0.03
_FEWEST_SITES = 10


def _shares(sums: np.ndarray) -> list[float]:
    """Each sum's share of the total, to two significant figures."""
    return [float(f"{share:.2g}") for share in sums / (sums.sum() or 1)]


def logo_column(letters: np.ndarray, weights: np.ndarray) -> list[tuple[str, float]]:
    """Each letter's height in bits, tallest first, less what so few sites would show by chance."""
    sums = np.bincount(letters, weights, len(ALPHABET))[:_LETTERS]
    if not sums.any():
        return []
    shares = sums / sums.sum()
    effective = weights.sum() ** 2 / np.square(weights).sum()
    seen = shares[shares > 0]
    heights = shares * (np.log2(_LETTERS) + seen @ np.log2(seen) - (_LETTERS - 1) / (2 * np.log(2) * effective))
    order = np.argsort(-heights, kind="stable")
    return [(ALPHABET[letter], round(float(heights[letter]), 2)) for letter in order if heights[letter] >= _FEWEST_BITS]


class PortraitBuilder:
    """Computes each feature's histograms, sequence logos and enrichment at known sites."""

    def __init__(self, facts: TermTable) -> None:
        self._sites = facts.sites
        self._pairs = facts.pairs
        self._population = facts.sites.population
        self._weights = self._sites.weights.astype(np.float64)
        self._backgrounds = self._at_known_sites(np.flatnonzero(~self._sites.held))[0]

    def _at_known_sites(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each type of known site: the share of annotated sites with an end at one, and how many are annotated."""
        residues = self._population.residues
        ends = self._sites.ends[:, chosen]
        weights = self._weights[chosen]
        annotated = residues.covered[ends[0]]
        at_known_site = residues.marks[ends].any(0) & annotated
        shares = weights @ at_known_site / (weights @ annotated).clip(1e-9)
        return shares, annotated.sum(0)

    def _logo(self, rows: np.ndarray, weights: np.ndarray) -> list[list[tuple[str, float]]]:
        protein_of = self._population.protein_of
        letters = self._population.residues.letter
        columns = []
        for offset in range(-_LOGO_FLANK, _LOGO_FLANK + 1):
            moved = (rows + offset).clip(0, len(protein_of) - 1)
            inside = (moved == rows + offset) & (protein_of[moved] == protein_of[rows])
            columns.append(logo_column(letters[moved[inside]], weights[inside]))
        return columns

    def portrait(self, activity: Activity, strong: np.ndarray) -> dict[str, Any]:
        """The fields of a `Portrait`."""
        peak = float(activity.values.max(initial=0))
        weights = self._weights
        histogram, _ = np.histogram(activity.values, _HISTOGRAM_BINS, (0, peak or 1), weights=weights[activity.sites])

        distances = None
        if self._pairs and len(placed := strong[np.isfinite(self._pairs.distance[strong])]):
            bins = np.digitize(self._pairs.distance[placed], DISTANCES[1:])
            distances = _shares(np.bincount(bins, weights[placed], len(DISTANCES)))

        by_type = zip(SITE_TYPES, *self._at_known_sites(strong), self._backgrounds, strict=True)
        return {
            "peak": peak,
            "histogram": _shares(histogram),
            "logos": [self._logo(rows, weights[strong]) for rows in self._sites.ends[:, strong]],
            "distances": distances,
            "enrichment": [
                {"type": kind, "share": round(share, 3), "background": background, "sites": count}
                for kind, share, count, background in by_type
                if count >= _FEWEST_SITES and background
            ],
        }
