"""From a head's logits on one protein to candidate calls. Fitting, scoring and annotation all come through here."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from foldlens.proteins.known_sites import SiteType
from foldlens.sites.candidates import WINDOWS, Calls, candidates
from foldlens.sites.head_records import Family, RegionDetector, SiteDetector
from foldlens.sites.site_truth import SITE_KINDS

_REGION_WINDOW = 5
_INSIDE = -1.0  # A head is unsure of the families that it has few examples of, so a region starts below even odds.
_SHORTEST_SHARE = 0.4  # Of the family's usual length.
_LONGEST_GAP = 30
_RIVAL_OVERLAP = 0.5
_EXPORT_RESIDUES = 10
_FINGER_BONUS = 3.0  # Swiss-Prot does not list a finger's ligands, so a head sees few of them and doubts them.


class RegionCall(NamedTuple):
    family: int
    start: int
    stop: int
    """Rows of the protein, from 0; `stop` is the row after its last."""
    logit: float


def site_candidates(kind: SiteType, allowed: str, sequence: str, logits: Float[np.ndarray, " residues"]) -> Calls:
    if kind in WINDOWS:
        logits = ndimage.uniform_filter1d(logits, WINDOWS[kind], mode="nearest")
    possible = np.isin(np.array(list(sequence)), list(allowed))
    logits = np.where(possible, logits, -np.inf)
    if kind == "metal_binding":
        # One residue cannot hold an ion, so none is surer than the protein's second-best ligand.
        logits = logits.clip(max=np.sort(np.append(logits, -np.inf))[-2])
    return candidates(kind, logits, np.arange(len(sequence)) + 1)


def _runs(inside: np.ndarray, longest_gap: int) -> list[tuple[int, int]]:
    rows = np.flatnonzero(inside)
    breaks = np.flatnonzero(np.diff(rows) > longest_gap + 1)
    return list(zip(rows[np.append(0, breaks + 1)].tolist(), (rows[np.append(breaks, -1)] + 1).tolist(), strict=True))


def _copies(family: Family, logits: np.ndarray) -> Iterator[tuple[int, int]]:
    """Runs of residues. A dip inside a lone domain is bridged, and a run of tandem copies is cut into equal parts."""
    longest_gap = min(_LONGEST_GAP, family.length // (10 if family.period else 4))
    for start, stop in _runs(logits > _INSIDE, longest_gap):
        if stop - start >= _SHORTEST_SHARE * family.length:
            count = max(1, 1 + round((stop - start - family.length) / family.period)) if family.period else 1
            yield from pairwise(np.linspace(start, stop, count + 1).round().astype(int).tolist())


def _are_rivals(one: RegionCall, other: RegionCall, families: Sequence[Family]) -> bool:
    """A motif or a zinc finger may lie inside a domain, but two domains may not claim the same residues."""
    shared = min(one.stop, other.stop) - max(one.start, other.start)
    lengths = one.stop - one.start, other.stop - other.start
    same_type = families[one.family].type == families[other.family].type
    return shared > _RIVAL_OVERLAP * (min(lengths) if same_type else max(lengths))


def region_candidates(families: Sequence[Family], logits: Float[np.ndarray, "residues families"]) -> list[RegionCall]:
    """The surest first, each with its mean logit."""
    found = []
    for number in np.flatnonzero(logits.max(0, initial=-np.inf) > _INSIDE).tolist():
        smooth = ndimage.uniform_filter1d(logits[:, number], _REGION_WINDOW, mode="nearest")
        if (smooth > _INSIDE).any():
            copies = _copies(families[number], smooth)
            found += [RegionCall(number, start, stop, float(smooth[start:stop].mean())) for start, stop in copies]
    kept: list[RegionCall] = []
    for call in sorted(found, key=lambda call: -call.logit):
        if not any(_are_rivals(call, other, families) for other in kept):
            kept.append(call)
    return kept


def called_regions(
    families: Sequence[Family], detectors: Sequence[RegionDetector], candidates: Sequence[RegionCall]
) -> Iterator[tuple[RegionCall, float]]:
    """The candidates that pass their detector, each with its probability."""
    by_group = {(one.type, one.source): one for one in detectors if one.called}
    for call in candidates:
        detector = by_group.get((families[call.family].type, families[call.family].source))
        if detector and (score := float(detector.probabilities(np.array(call.logit)))) >= detector.threshold:
            yield call, score


def covered_by(length: int, spans: Iterable[tuple[int, int]]) -> Bool[np.ndarray, " length"]:
    inside = np.zeros(length, bool)
    for start, stop in spans:
        inside[start:stop] = True
    return inside


def seems_exported(logits: Float[np.ndarray, "residues kinds"]) -> bool:
    """Whether the site head sees a signal peptide or a membrane span anywhere in one protein."""
    spans = [column for column, kind in enumerate(SITE_KINDS) if kind.type in WINDOWS]
    return bool((logits[:, spans] > 0).sum() >= _EXPORT_RESIDUES)


class Surroundings(NamedTuple):
    """For each residue, what the heads make of the rest of its protein."""

    in_region: np.ndarray
    exported: np.ndarray | bool
    in_finger: np.ndarray | bool = False

    def favoured(self, ligand: str | None, logits: np.ndarray) -> np.ndarray:
        """A called zinc finger is itself evidence of zinc."""
        return logits + _FINGER_BONUS * self.in_finger if ligand == "zinc" else logits

    def expecting(self, kind: SiteType) -> np.ndarray:
        """A bond or a sugar is expected in an exported protein, and any site but a sugar in a called region."""
        if kind == "glycosylation":
            return np.broadcast_to(self.exported, self.in_region.shape)
        return self.in_region | self.exported if kind == "disulfide" else self.in_region


def penalised(logits: np.ndarray, expected: np.ndarray, penalty: float | None) -> np.ndarray:
    return np.where(expected, logits, -np.inf if penalty is None else logits - penalty)


def detector_candidates(detector: SiteDetector, sequence: str, logits: np.ndarray, around: Surroundings) -> Calls:
    logits = penalised(around.favoured(detector.ligand, logits), around.expecting(detector.type), detector.penalty)
    return site_candidates(detector.type, detector.letters, sequence, logits)
