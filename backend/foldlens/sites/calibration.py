"""Judge calls against known sites, calibrate their probability, and sum up how they did."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from foldlens.sites.candidates import Calls
from foldlens.sites.records import FEWEST_CALLS, PRECISION, Calibration, Outcome

_TARGET_PRECISION = 0.85  # Above the promised precision, because a threshold does best on its own data.
_SHARED_LENGTH = 0.5


def right_spans(calls: Calls, known: np.ndarray) -> np.ndarray:
    """Which calls cover half of a known span, or the reverse. A known span makes only its best call right.

    `known` has a row for each span: its first row, and the row after its last.
    """
    right = np.zeros(len(calls.starts), bool)
    if not len(known):
        return right
    starts, stops = known.T
    unmatched = np.ones(len(starts), bool)
    for call in np.argsort(-calls.logits, kind="stable"):
        start = calls.starts[call]
        stop = calls.stops[call]
        shared = np.minimum(stops, stop) - np.maximum(starts, start)
        overlap = unmatched * shared / np.minimum(stops - starts, stop - start)
        if overlap.max() >= _SHARED_LENGTH:
            right[call] = True
            unmatched[overlap.argmax()] = False
    return right


def _at_each_level(logits: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    """Each distinct logit from the highest down, and each column's sum over the calls at or above it."""
    levels, level = np.unique(-logits, return_inverse=True)
    return [-levels, *(np.bincount(level, column).cumsum() for column in columns)]


def _first_on_its_protein(logits: np.ndarray, proteins: np.ndarray) -> np.ndarray:
    """Marks each protein's surest call."""
    order = np.argsort(-logits, kind="stable")
    first = np.zeros(len(logits), bool)
    first[order[np.unique(proteins[order], return_index=True)[1]]] = True
    return first


def calibrate(
    logits: np.ndarray,
    right: np.ndarray,
    kinds: Sequence[np.ndarray] = (),
    proteins: np.ndarray | None = None,
) -> Calibration:
    """A Platt scaling and a threshold, from calls on proteins that the detector was not fitted on.

    `kinds` marks the calls on each kind of protein, and `proteins` says which protein each call is on. The threshold
    is the lowest at which the calls are precise over all, and on each kind with enough called proteins to judge.
    """
    if len(right) < FEWEST_CALLS:
        return Calibration()

    # One made-up call of each outcome keeps the fit finite when all the real ones are right.
    padded = np.append(logits, [np.median(logits)] * 2)[:, None]
    platt = LogisticRegression(solver="newton-cholesky").fit(padded, np.append(right, [False, True]))
    scaling = Calibration(slope=max(1e-3, float(platt.coef_[0, 0])), intercept=float(platt.intercept_[0]))

    levels, made, right_made = _at_each_level(logits, np.ones(len(right)), right)
    chances = scaling.probabilities(levels)
    # A call that is likelier wrong than right is never made, even if the overall precision would allow it.
    precise = (right_made >= _TARGET_PRECISION * made) & (made >= FEWEST_CALLS) & (chances >= 0.5)
    first = np.ones(len(right), bool) if proteins is None else _first_on_its_protein(logits, proteins)
    for kind in kinds:
        _, made, right_made, called_proteins = _at_each_level(logits, kind, kind & right, kind & first)
        precise &= (called_proteins < FEWEST_CALLS) | (right_made >= PRECISION * made)
    return scaling.model_copy(update={"threshold": float(chances[precise].min(initial=1))})


def raised(calibration: Calibration, by: float) -> Calibration:
    """With a threshold that lies so much higher, in the detector's own logits."""
    threshold = expit(logit(calibration.threshold) + calibration.slope * by) if by else calibration.threshold
    return calibration.model_copy(update={"threshold": float(threshold)})


def outcome(calibration: Calibration, logits: np.ndarray, right: np.ndarray, known: int) -> Outcome:
    """Precision and recall at the calibration's threshold, and over all thresholds."""
    made = calibration.probabilities(logits) >= calibration.threshold
    _, above, right_above = _at_each_level(logits, np.ones(len(right)), right)
    precisions = right_above / above
    return Outcome(
        known=known,
        calls=made.sum(),
        right=right[made].sum(),
        precision=right[made].mean() if made.any() else None,
        recall=right[made].sum() / known if known else None,
        best_recall=right_above[precisions >= PRECISION].max(initial=0) / known if known else None,
        average_precision=np.diff(right_above, prepend=0) @ precisions / known if known else None,
    )
