"""Tell which of some calls on the reference are right, where that is known."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from foldlens.proteins.known_sites import SiteType
from foldlens.sites.calibration import right_spans
from foldlens.sites.candidates import WINDOWS, Calls
from foldlens.sites.head_candidates import RegionCall, site_candidates
from foldlens.sites.head_training_set import Reference
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import UNKNOWN, YES

_LEAST_LOGIT = -3.0  # A residue below this is never called, and calibrating on it would flatten the fit.


class JudgedCalls(NamedTuple):
    """Calls over the whole reference, each made by a head that had not seen the protein's cluster."""

    logits: np.ndarray
    right: np.ndarray
    proteins: np.ndarray


_NO_CALLS = JudgedCalls(np.zeros(0), np.zeros(0, bool), np.zeros(0, int))


def judged_sites(
    reference: Reference, kind: SiteType, letters: str, logits: np.ndarray, truth: np.ndarray
) -> tuple[JudgedCalls, np.ndarray]:
    """The calls whose truth is known, and how many known sites each protein has."""
    known = np.bincount(reference.protein_of[truth == YES], minlength=len(reference.proteins))
    if kind in WINDOWS:
        known = np.array([sum(site.type == kind for site in protein.known.sites) for protein in reference.proteins])
    parts = [_NO_CALLS]
    for number in np.unique(reference.protein_of[(logits > _LEAST_LOGIT) & (truth != UNKNOWN)]).tolist():
        protein = reference.proteins[number]
        rows = reference.rows_of(number)
        calls = site_candidates(kind, letters, protein.sequence, logits[rows])
        calls = calls.where((truth[rows][calls.starts] != UNKNOWN) & (calls.logits > _LEAST_LOGIT))
        if kind in WINDOWS:
            spans = np.array([(site.start - 1, site.end) for site in protein.known.sites if site.type == kind])
            right = right_spans(calls, spans)
        else:
            right = truth[rows][calls.starts] == YES
        parts.append(JudgedCalls(calls.logits, right, np.full(len(right), number)))
    return JudgedCalls(*map(np.concatenate, zip(*parts, strict=True))), known


def judged_regions(
    reference: Reference, known: KnownFamilies, found: Mapping[int, list[RegionCall]], families: Iterable[int]
) -> JudgedCalls:
    """The calls of some families, where their truth is known."""
    by_family = defaultdict(list)
    for protein, calls in found.items():
        for family, start, stop, logit in calls:
            first = reference.firsts[protein]
            if known.covered[protein, family] and known.unnamed[first + start : first + stop].mean() < 0.5:
                by_family[family].append((first + start, first + stop, logit))
    parts = [_NO_CALLS]
    for family in by_family.keys() & set(families):
        spans = Calls(*map(np.array, zip(*by_family[family], strict=True)))
        right = right_spans(spans, known.spans[family])
        parts.append(JudgedCalls(spans.logits, right, reference.protein_of[spans.starts]))
    return JudgedCalls(*map(np.concatenate, zip(*parts, strict=True)))
