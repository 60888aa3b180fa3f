"""Fit the site head and the region head, and score them on unrelated proteins.

1. The reference's homology clusters are dealt into four folds, and each fold is predicted by a head fitted on the
   other three.
2. The calls on two folds calibrate the probabilities and set the thresholds.
3. The calls on the other two are scored, and can only veto a detector.
4. The threshold of a detector that is vetoed is raised, a step at a time, until it passes or too few calls are left.
5. The head that is kept is fitted on all four, so that no large family is missing from it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from foldlens.proteins.known_regions import RegionType
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.calibration import calibrate, outcome, raised
from foldlens.sites.candidates import WINDOWS
from foldlens.sites.head import Examples, Head, fit_head
from foldlens.sites.head_candidates import (
    RegionCall,
    Surroundings,
    called_regions,
    covered_by,
    penalised,
    region_candidates,
    seems_exported,
)
from foldlens.sites.head_judging import JudgedCalls, judged_regions, judged_sites
from foldlens.sites.head_records import RegionDetector, SiteDetector
from foldlens.sites.head_training_set import FOLDS, Reference
from foldlens.sites.records import Calibration, Outcome, Scores
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import SITE_KINDS, UNKNOWN, YES, SiteKind

_SITE_HIDDEN = 384
_REGION_HIDDEN = 384
_SITE_EPOCHS = 7
_REGION_EPOCHS = 7
_RARE_RESIDUE = 0.01
_SHORT_REGION = 60
_NO_CALL = -10.0
_PENALTIES = (0.0, 1.0, 2.0, 4.0, None)
_RISES = [step / 4 for step in range(13)]
_FEWEST_PROTEINS_ONCE_RAISED = 20  # On fewer, one of so many tries would pass by luck.

# A span has twenty residues to teach with and is easily learned, where an active site has one or two and is not.
_TYPE_WEIGHTS = {"active_site": 4, "transmembrane": 0.25, "signal_peptide": 0.25}

# Most residues teach nothing, so only a share of each type is learned from. Those that sites are made of get more.
_SITE_SHARES = np.array([1.0 if letter in "CH" else 0.3 if letter in "DENS" else 0.1 for letter in ALPHABET])
_REGION_SHARE = 0.15
_SHORT_REGION_SHARE = 0.6

Advance = Callable[[], None]


class Lesson(NamedTuple):
    """What one head learns from, whichever states it is given."""

    reference: Reference
    rows: np.ndarray
    examples: Examples
    hidden: int
    epochs: float
    seed: int

    def fit(self, states: Tensor, without_fold: int | None = None) -> Head:
        rows = self.rows[self.reference.folds[self.reference.protein_of[self.rows]] != without_fold]
        return fit_head(states, rows, self.examples, self.hidden, self.epochs, self.seed)

    def unseen_logits(self, states: Tensor, folds: Iterable[int], advance: Advance) -> Iterator[tuple[int, np.ndarray]]:
        """The number of each protein of these folds, and its logits from a head that was fitted on the other folds."""
        for fold in folds:
            head = self.fit(states, fold)
            for protein in np.flatnonzero(self.reference.folds == fold).tolist():
                yield protein, head.logits(states[self.reference.rows_of(protein)])
            advance()


def site_lesson(reference: Reference, truth: np.ndarray, seed: int) -> Lesson:
    is_point = [kind.type not in WINDOWS for kind in SITE_KINDS]
    drawn = np.random.default_rng(seed).random(len(truth)) < _SITE_SHARES[reference.letters]
    rows = np.flatnonzero(drawn | (truth[:, is_point] == YES).any(1))

    by_kind = np.array([_TYPE_WEIGHTS.get(kind.type, 1) for kind in SITE_KINDS], np.float32)

    def examples(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = reference.weights[reference.protein_of[batch], None] * by_kind
        return (truth[batch] == YES).astype(np.float32), weights * (truth[batch] != UNKNOWN)

    return Lesson(reference, rows, examples, _SITE_HIDDEN, _SITE_EPOCHS, seed)


def region_lesson(reference: Reference, known: KnownFamilies, seed: int) -> Lesson:
    is_short = np.array([family.length < _SHORT_REGION for family in known.families], np.float32)
    shares = np.where(known.inside @ is_short > 0, _SHORT_REGION_SHARE, _REGION_SHARE)
    told = np.asarray(known.covered.any(1))[reference.protein_of] & ~known.unnamed
    rows = np.flatnonzero(told & (np.random.default_rng(seed).random(len(shares)) < shares))

    def examples(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        proteins = reference.protein_of[batch]
        inside = known.inside[batch].toarray()
        return inside.astype(np.float32), reference.weights[proteins, None] * (inside | known.covered[proteins])

    return Lesson(reference, rows, examples, _REGION_HIDDEN, _REGION_EPOCHS, seed)


def site_logits(reference: Reference, by_protein: Iterable[tuple[int, np.ndarray]]) -> np.ndarray:
    """A row for each residue of the reference. A protein that is not given has no calls."""
    logits = np.full((len(reference.letters), len(SITE_KINDS)), _NO_CALL, np.float32)
    for protein, own in by_protein:
        logits[reference.rows_of(protein)] = own
    return logits


def region_calls(known: KnownFamilies, by_protein: Iterable[tuple[int, np.ndarray]]) -> dict[int, list[RegionCall]]:
    return {protein: region_candidates(known.families, logits) for protein, logits in by_protein}


def _calibration(reference: Reference, kinds: Mapping[str, np.ndarray], calls: JudgedCalls) -> Calibration:
    choosing = ~reference.held[calls.proteins]
    calls_by_kind = [kind[calls.proteins][choosing] for kind in kinds.values()]
    return calibrate(calls.logits[choosing], calls.right[choosing], calls_by_kind, calls.proteins[choosing])


def _right_on_the_choosing_side(reference: Reference, calls: JudgedCalls, calibration: Calibration) -> int:
    made = calibration.probabilities(calls.logits) >= calibration.threshold
    return int((made & calls.right & ~reference.held[calls.proteins]).sum())


def _scores(
    reference: Reference,
    kinds: Mapping[str, np.ndarray],
    calls: JudgedCalls,
    known: np.ndarray,
    calibration: Calibration,
) -> Scores:
    """`known` counts each protein's known sites."""

    def on(proteins: np.ndarray) -> Outcome:
        own = proteins[calls.proteins]
        result = outcome(calibration, calls.logits[own], calls.right[own], int(known[proteins].sum()))
        made = own & (calibration.probabilities(calls.logits) >= calibration.threshold)
        return result.model_copy(update={"proteins": len(np.unique(calls.proteins[made]))})

    by_kind = {name: on(kind & reference.held) for name, kind in kinds.items()}
    seen = {name: result for name, result in by_kind.items() if result.known or result.calls}
    return Scores(held_out=on(reference.held), by_origin=seen)


def _detector_fields(
    reference: Reference, kinds: Mapping[str, np.ndarray], calls: JudgedCalls, known: np.ndarray
) -> dict[str, Any]:
    """At the first threshold that the scored side does not veto or, if there is none, at the one that was chosen."""
    chosen = _calibration(reference, kinds, calls)
    for rise in _RISES:
        calibration = raised(chosen, rise)
        scores = _scores(reference, kinds, calls, known, calibration)
        if rise and (scores.held_out.proteins or 0) < _FEWEST_PROTEINS_ONCE_RAISED:
            break
        if scores.shortfall() is None:
            return dict(calibration) | {"scores": scores, "raised_by": rise}
    return dict(chosen) | {"scores": _scores(reference, kinds, calls, known, chosen)}


def _possible_letters(kind: SiteType, letters: np.ndarray) -> str:
    """The residue types that such sites are made of."""
    shares = np.bincount(letters, minlength=len(ALPHABET)) / max(1, len(letters))
    return "".join(
        letter for letter, share in zip(ALPHABET, shares, strict=True) if kind in WINDOWS or share > _RARE_RESIDUE
    )


def _site_detector(
    reference: Reference, kind: SiteKind, logits: np.ndarray, truth: np.ndarray, around: Surroundings
) -> SiteDetector:
    """A head is right more often where a site is expected, so elsewhere its logit may take a penalty."""
    expected = around.expecting(kind.type)
    logits = around.favoured(kind.ligand, logits)
    letters = _possible_letters(kind.type, reference.letters[truth == YES])
    # A protein's location is told by its signal peptide and membrane spans, so it cannot judge those.
    kinds = reference.origins | ({} if kind.type in WINDOWS else reference.locations)

    penalties = _PENALTIES if kind.type not in WINDOWS and expected.any() else _PENALTIES[:1]
    judged = {
        penalty: judged_sites(reference, kind.type, letters, penalised(logits, expected, penalty), truth)
        for penalty in penalties
    }

    def found_when_choosing(penalty: float | None) -> int:
        calls, _ = judged[penalty]
        return _right_on_the_choosing_side(reference, calls, _calibration(reference, kinds, calls))

    best = max(penalties, key=found_when_choosing)
    fields = _detector_fields(reference, kinds, *judged[best])
    return SiteDetector(type=kind.type, ligand=kind.ligand, letters=letters, penalty=best, **fields)


def _region_detector(
    reference: Reference, kind: RegionType, source: str | None, calls: JudgedCalls, known: np.ndarray
) -> RegionDetector:
    fields = _detector_fields(reference, reference.origins | reference.locations, calls, known)
    return RegionDetector(type=kind, source=source, **fields)


def in_called_regions(
    reference: Reference,
    known: KnownFamilies,
    detectors: Sequence[RegionDetector],
    found: Mapping[int, list[RegionCall]],
    kind: RegionType | None = None,
) -> np.ndarray:
    """For each residue of the reference: whether it is in one of any type, or of this `kind`."""
    detectors = [detector for detector in detectors if kind in (None, detector.type)]
    covered = []
    for number, protein in enumerate(reference.proteins):
        called = called_regions(known.families, detectors, found[number])
        covered.append(covered_by(len(protein.sequence), ((call.start, call.stop) for call, _ in called)))
    return np.concatenate(covered)


def fit_site_head(
    reference: Reference,
    states: Tensor,
    truth: np.ndarray,
    seed: int,
    advance: Advance,
    in_region: np.ndarray | None = None,
    in_finger: np.ndarray | bool = False,
) -> tuple[Head, list[SiteDetector], np.ndarray]:
    """The head, a detector for each of its outputs, and every residue's logits from a head that had not seen it."""
    lesson = site_lesson(reference, truth, seed)
    unseen = site_logits(reference, lesson.unseen_logits(states, range(FOLDS), advance))
    in_region = np.zeros(len(truth), bool) if in_region is None else in_region
    exported = [seems_exported(unseen[reference.rows_of(protein)]) for protein in range(len(reference.proteins))]
    surroundings = Surroundings(in_region, np.array(exported)[reference.protein_of], in_finger)
    detectors = [
        _site_detector(reference, kind, unseen[:, column], truth[:, column], surroundings)
        for column, kind in enumerate(SITE_KINDS)
    ]
    head = lesson.fit(states)
    advance()
    return head, detectors, unseen


def fit_region_head(
    reference: Reference, states: Tensor, known: KnownFamilies, seed: int, advance: Advance
) -> tuple[Head, list[RegionDetector], dict[int, list[RegionCall]]]:
    """The head, a detector for each type and source, and every protein's calls from a head that had not seen it."""
    lesson = region_lesson(reference, known, seed)
    found = region_calls(known, lesson.unseen_logits(states, range(FOLDS), advance))
    detectors = []
    for (kind, source), families in known.groups.items():
        judged = judged_regions(reference, known, found, families)
        detectors.append(_region_detector(reference, kind, source, judged, known.counts[kind, source]))
    head = lesson.fit(states)
    advance()
    return head, detectors, found
