"""Fit the site head and the region head, and score them on unrelated proteins.

1. The reference's homology clusters are dealt into four folds, and each fold is predicted by a head fitted on the
   other three.
2. The calls on two folds calibrate the probabilities and set the thresholds.
3. The calls on the other two are scored, and can only veto a detector.
4. The head that is kept is fitted on all four, so that no large family is missing from it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.calibration import calibrate, outcome, right_spans
from foldlens.sites.candidates import WINDOWS, Calls
from foldlens.sites.head import Head, fit_head
from foldlens.sites.head_candidates import RegionCall, region_candidates, site_candidates
from foldlens.sites.head_records import RegionDetector, SiteDetector
from foldlens.sites.head_training_set import FOLDS, Reference
from foldlens.sites.records import Outcome, Scores
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import SITE_KINDS, UNKNOWN, YES

_SITE_HIDDEN = 256
_REGION_HIDDEN = 384
_SITE_EPOCHS = 12
_REGION_EPOCHS = 14
_RARE_RESIDUE = 0.01
_LEAST_LOGIT = -3.0  # A residue below this is never called, and calibrating on it would flatten the fit.
_SHORT_REGION = 60

# Most residues teach nothing, so only a share of each type is learned from. Those that sites are made of get more.
_SITE_SHARES = np.array([1.0 if letter in "CH" else 0.3 if letter in "DENS" else 0.1 for letter in ALPHABET])
_REGION_SHARE = 0.15
_SHORT_REGION_SHARE = 0.6

Advance = Callable[[], None]


class JudgedCalls(NamedTuple):
    """Calls over the whole reference, each made by a head that had not seen the protein's cluster."""

    logits: np.ndarray
    right: np.ndarray
    proteins: np.ndarray


def _calibrate_and_score(
    reference: Reference, kinds: Mapping[str, np.ndarray], calls: JudgedCalls, known: np.ndarray
) -> dict[str, Any]:
    """The fields of a detector. `known` counts each protein's known sites."""
    choosing = ~reference.held[calls.proteins]
    calls_by_kind = [kind[calls.proteins][choosing] for kind in kinds.values()]
    calibration = calibrate(calls.logits[choosing], calls.right[choosing], calls_by_kind, calls.proteins[choosing])

    def on(proteins: np.ndarray) -> Outcome:
        own = proteins[calls.proteins]
        result = outcome(calibration, calls.logits[own], calls.right[own], int(known[proteins].sum()))
        made = own & (calibration.probabilities(calls.logits) >= calibration.threshold)
        return result.model_copy(update={"proteins": len(np.unique(calls.proteins[made]))})

    by_kind = {name: on(kind & reference.held) for name, kind in kinds.items()}
    seen = {name: result for name, result in by_kind.items() if result.known or result.calls}
    return dict(calibration) | {"scores": Scores(held_out=on(reference.held), by_origin=seen)}


def _unseen_logits(
    reference: Reference, states: Tensor, fit: Callable[[np.ndarray], Head], rows: np.ndarray, advance: Advance
) -> Iterator[tuple[int, np.ndarray]]:
    """Each protein's number, and its logits from a head that was fitted on the other folds' `rows`."""
    for fold in range(FOLDS):
        head = fit(rows[reference.folds[reference.protein_of[rows]] != fold])
        for protein in np.flatnonzero(reference.folds == fold).tolist():
            yield protein, head.logits(states[reference.rows_of(protein)])
        advance()


def _judged_sites(
    reference: Reference, kind: SiteType, letters: str, logits: np.ndarray, truth: np.ndarray
) -> tuple[JudgedCalls, np.ndarray]:
    """The calls whose truth is known, and how many known sites each protein has."""
    parts = []
    known = np.zeros(len(reference.proteins), int)
    for number, protein in enumerate(reference.proteins):
        rows = reference.rows_of(number)
        calls = site_candidates(kind, letters, protein.sequence, logits[rows])
        calls = calls.where((truth[rows][calls.starts] != UNKNOWN) & (calls.logits > _LEAST_LOGIT))
        if kind in WINDOWS:
            spans = np.array([(site.start - 1, site.end) for site in protein.known.sites if site.type == kind])
            right = right_spans(calls, spans)
            known[number] = len(spans)
        else:
            right = truth[rows][calls.starts] == YES
            known[number] = (truth[rows] == YES).sum()
        parts.append((calls.logits, right, np.full(len(right), number)))
    return JudgedCalls(*map(np.concatenate, zip(*parts, strict=True))), known


def _possible_letters(kind: SiteType, letters: np.ndarray) -> str:
    """The residue types that such sites are made of."""
    shares = np.bincount(letters, minlength=len(ALPHABET)) / max(1, len(letters))
    return "".join(
        letter for letter, share in zip(ALPHABET, shares, strict=True) if kind in WINDOWS or share > _RARE_RESIDUE
    )


def fit_site_head(
    reference: Reference, states: Tensor, truth: np.ndarray, seed: int, advance: Advance
) -> tuple[Head, list[SiteDetector], np.ndarray]:
    """The head, a detector for each of its outputs, and every residue's logits from a head that had not seen it."""
    is_point = [kind.type not in WINDOWS for kind in SITE_KINDS]
    drawn = np.random.default_rng(seed).random(len(truth)) < _SITE_SHARES[reference.letters]
    rows = np.flatnonzero(drawn | (truth[:, is_point] == YES).any(1))

    def examples(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = reference.weights[reference.protein_of[batch], None]
        return (truth[batch] == YES).astype(np.float32), weights * (truth[batch] != UNKNOWN)

    def fit(rows: np.ndarray) -> Head:
        return fit_head(states, rows, examples, _SITE_HIDDEN, _SITE_EPOCHS, seed)

    unseen = np.zeros(truth.shape, np.float32)
    for protein, logits in _unseen_logits(reference, states, fit, rows, advance):
        unseen[reference.rows_of(protein)] = logits
    detectors = []
    for column, (kind, ligand) in enumerate(SITE_KINDS):
        letters = _possible_letters(kind, reference.letters[truth[:, column] == YES])
        judged = _judged_sites(reference, kind, letters, unseen[:, column], truth[:, column])
        # A protein's location is told by its signal peptide and membrane spans, so it cannot judge those.
        kinds = reference.origins | ({} if kind in WINDOWS else reference.locations)
        fields = _calibrate_and_score(reference, kinds, *judged)
        detectors.append(SiteDetector(type=kind, ligand=ligand, letters=letters, **fields))
    head = fit(rows)
    advance()
    return head, detectors, unseen


def _judged_regions(
    reference: Reference, known: KnownFamilies, found: Mapping[int, list[RegionCall]], families: Iterable[int]
) -> JudgedCalls:
    """The calls of some families, where their truth is known."""
    by_family = defaultdict(list)
    for protein, calls in found.items():
        for family, start, stop, logit in calls:
            first = reference.firsts[protein]
            if known.covered[protein, family] and known.unnamed[first + start : first + stop].mean() < 0.5:
                by_family[family].append((first + start, first + stop, logit))
    parts = [(np.zeros(0), np.zeros(0, bool), np.zeros(0, int))]
    for family in by_family.keys() & set(families):
        spans = Calls(*map(np.array, zip(*by_family[family], strict=True)))
        parts.append((spans.logits, right_spans(spans, known.spans[family]), reference.protein_of[spans.starts]))
    return JudgedCalls(*map(np.concatenate, zip(*parts, strict=True)))


def fit_region_head(
    reference: Reference, states: Tensor, known: KnownFamilies, seed: int, advance: Advance
) -> tuple[Head, list[RegionDetector], dict[int, list[RegionCall]]]:
    """The head, a detector for each type and source, and every protein's calls from a head that had not seen it."""
    is_short = np.array([family.length < _SHORT_REGION for family in known.families], np.float32)
    shares = np.where(known.inside @ is_short > 0, _SHORT_REGION_SHARE, _REGION_SHARE)
    told = np.asarray(known.covered.any(1))[reference.protein_of] & ~known.unnamed
    rows = np.flatnonzero(told & (np.random.default_rng(seed).random(len(shares)) < shares))

    def examples(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        proteins = reference.protein_of[batch]
        inside = known.inside[batch].toarray()
        return inside.astype(np.float32), reference.weights[proteins, None] * (inside | known.covered[proteins])

    def fit(rows: np.ndarray) -> Head:
        return fit_head(states, rows, examples, _REGION_HIDDEN, _REGION_EPOCHS, seed)

    unseen = _unseen_logits(reference, states, fit, rows, advance)
    found = {protein: region_candidates(known.families, logits) for protein, logits in unseen}
    groups = defaultdict(list)
    for number, family in enumerate(known.families):
        groups[family.type, family.source].append(number)
    detectors = []
    for (kind, source), families in groups.items():
        judged = _judged_regions(reference, known, found, families)
        fields = _calibrate_and_score(
            reference, reference.origins | reference.locations, judged, known.counts[kind, source]
        )
        detectors.append(RegionDetector(type=kind, source=source, **fields))
    head = fit(rows)
    advance()
    return head, detectors, found
