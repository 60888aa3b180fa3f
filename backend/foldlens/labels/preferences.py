"""Describe each feature by the residues and separations that it prefers.

These are measurements over the atlas's own proteins, each weighted by activation. They say where a feature fires,
not why, and no proteins are held out.
"""

from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from foldlens.atlas.layout import FEATURE_SCHEMA
from foldlens.dictionaries.firing import Firing
from foldlens.proteins.sequences import ALPHABET, residue_ids
from foldlens.results.features import SEPARATIONS, separation_range
from foldlens.results.taps import Tap

ORIGIN = "measured preference"

_NAMES = (
    "alanine arginine asparagine aspartate cysteine glutamine glutamate glycine histidine isoleucine leucine lysine "
    "methionine phenylalanine proline serine threonine tryptophan tyrosine valine"
)
GROUPS = dict(zip(_NAMES.split(), ALPHABET, strict=False)) | {
    "unknown residues": "X",
    "aliphatic residues": "ILMV",
    "hydrophobic residues": "ACFILMVWY",
    "aromatic residues": "FHWY",
    "acidic residues": "DE",
    "basic residues": "KR",
    "charged residues": "DEKR",
    "polar residues": "DEHKNQRST",
    "small residues": "AGS",
    "serine or threonine": "ST",
}
_MEMBERS = np.array([[letter in letters for letter in ALPHABET] for letters in GROUPS.values()], float)
_RANGES = [(first, last) for first in range(len(SEPARATIONS)) for last in range(first, len(SEPARATIONS))]
_IN_RANGE = np.array([[first <= index <= last for index in range(len(SEPARATIONS))] for first, last in _RANGES], float)

_FIT = 0.6  # The share of a feature's activation that a description must hold,
_ENRICHMENT = 1.5  # and how many times its share of all sites that must be.


def separation_bins(separation: np.ndarray) -> np.ndarray:
    return np.digitize(separation, SEPARATIONS[1:])


@dataclass
class Tally:
    """Sums over proteins. In the arrays of activation, row `size` is the background: every site, at weight one."""

    peaks: np.ndarray
    counts: np.ndarray
    proteins: np.ndarray
    residues: np.ndarray
    """By feature, end of the pair and residue type."""
    separations: np.ndarray
    contact: np.ndarray
    """Weighted by each pair's probability of contact too."""

    @classmethod
    def of(cls, firing: Firing, sequence: str, contacts: np.ndarray) -> "Tally":
        every = np.indices([len(sequence)] * len(firing.ends)).reshape(len(firing.ends), -1)
        ends = np.concatenate([firing.ends, every], axis=1)
        features = np.append(firing.features, np.full(firing.sites, firing.size))
        values = np.append(firing.values, np.ones(firing.sites))

        def summed(classes: np.ndarray, count: int) -> np.ndarray:
            return np.bincount(features * count + classes, values, (firing.size + 1) * count).reshape(-1, count)

        residues = np.stack([summed(np.array(residue_ids(sequence))[end], len(ALPHABET)) for end in ends], axis=1)
        separations: np.ndarray = np.zeros(0)
        contact: np.ndarray = np.zeros(0)
        if firing.is_pair:
            separations = summed(separation_bins(np.arange(len(sequence)))[np.abs(ends[0] - ends[1])], len(SEPARATIONS))
            contact = np.bincount(features, values * contacts[ends[0], ends[1]])
        return cls(firing.peaks, firing.counts, (firing.counts > 0).astype(int), residues, separations, contact)

    def __add__(self, other: "Tally") -> "Tally":
        sums = (getattr(self, field.name) + getattr(other, field.name) for field in fields(self)[1:])
        return Tally(np.maximum(self.peaks, other.peaks), *sums)


def _best(shares: np.ndarray, background: np.ndarray) -> tuple[int, float] | None:
    """Of some descriptions, the one that fits and says most, with its share."""
    enrichment = shares / background.clip(1e-9)
    information = np.where((shares >= _FIT) & (enrichment >= _ENRICHMENT), shares**2 * np.log(enrichment.clip(1)), 0)
    best = int(information.argmax())
    return (best, min(1.0, float(shares[best]))) if information[best] else None


def _describe(residues: np.ndarray, separations: np.ndarray, contact: np.ndarray) -> tuple[str, float | None]:
    """Each argument holds the feature's shares, then the background's."""
    ends = [_best(_MEMBERS @ end, _MEMBERS @ usual) for end, usual in zip(*residues, strict=True)]
    named = [(list(GROUPS)[end[0]], end[1]) if end else None for end in ends]
    if len(ends) == 1:
        return (named[0][0].capitalize(), named[0][1]) if named[0] else ("No clear residue preference", None)
    parts = [(f"{word} {end[0]}", end[1]) for word, end in zip(("from", "to"), named, strict=True) if end]
    if apart := _best(_IN_RANGE @ separations[0], _IN_RANGE @ separations[1]):
        span = separation_range(*_RANGES[apart[0]])
        parts.append(("on the diagonal" if span == "0" else f"{span} apart", apart[1]))
    # Neighbours in sequence always touch.
    if separations[0, : SEPARATIONS.index(3)].sum() < 0.5 and (touching := _best(contact[:1], contact[1:])):
        parts.append(("in contact", touching[1]))
    if not parts:
        return "No clear pair preference", None
    return "Pairs " + ", ".join(words for words, _ in parts), min(share for _, share in parts)


def feature_table(tap: Tap, tally: Tally) -> pa.Table:
    """One row for each feature that fired."""
    totals = tally.residues[:, 0].sum(1)
    rows = []
    for index in np.flatnonzero(tally.counts).tolist():
        both = [index, -1]
        residues, separations, contact = (
            (sums[both].T / totals[both]).T if len(sums) else sums
            for sums in (tally.residues, tally.separations, tally.contact)
        )
        label, score = _describe(residues, separations, contact)
        rows.append(
            {
                "id": tap.feature(index),
                "track": tap.track,
                "block": tap.block,
                "label": label,
                "label_origin": ORIGIN,
                "label_score": score,
                "max": tally.peaks[index],
                "frequency": tally.counts[index] / totals[-1],
                "proteins": tally.proteins[index],
                "residues": residues[0].mean(0).round(3),
                "separations": separations[0].round(3) if len(separations) else None,
            }
        )
    return pa.Table.from_pylist(rows, FEATURE_SCHEMA)
