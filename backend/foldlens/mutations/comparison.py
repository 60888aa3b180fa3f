"""How one fold differs from another, at aligned sites: in structure, and in its features."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.dictionaries.encoder import EncodedFold, Encoder
from foldlens.features.store import FeatureStore
from foldlens.models.fold import Fold
from foldlens.models.fold_records import folded_protein
from foldlens.mutations.records import Change, Movement
from foldlens.proteins.alignment import Aligned
from foldlens.proteins.geometry import superpose
from foldlens.taps import TRUNK_TRACKS, Tap

_MOVERS = 20


class _Shift(NamedTuple):
    share: float
    """The change in the feature's summed activation, as a share of its whole tap's."""
    feature: str
    before: float
    after: float


def disruption(
    dictionaries: Mapping[Tap, Dictionary], before: Mapping[Tap, Code], after: Mapping[Tap, Code], taps: Iterable[Tap]
) -> float:
    """The summed change in the codes at `taps`, over their sum before and after: from 0 to 1."""
    totals = np.zeros(2)
    for tap in taps:
        one, other = (codes[tap].matrix(dictionaries[tap].features) for codes in (before, after))
        totals += abs(other - one).sum(), one.sum() + other.sum()
    return float(totals[0] / (totals[1] or 1))


def codes_at(encoded: EncodedFold, residues: np.ndarray) -> Mapping[Tap, Code]:
    """The codes at these residues, which are in order, and at the pairs among them."""
    if len(residues) == len(encoded.fold.sequence):
        return encoded.codes
    sites = {"pair": np.ix_(residues, residues)}
    return {tap: Code(*(part[sites.get(tap.track, residues)] for part in code)) for tap, code in encoded.codes.items()}


def _shifts(
    encoder: Encoder, original: Mapping[Tap, Code], changed: Mapping[Tap, Code], taps: Iterable[Tap]
) -> list[_Shift]:
    """Of every feature that moved, from the greatest loss to the greatest gain."""
    shifts = []
    for tap in taps:
        before, after = (one[tap].matrix(encoder.dictionaries[tap].features).sum(0) for one in (original, changed))
        shares = (after - before) / (before.sum() or 1)
        shifts += [_Shift(shares[at], tap.feature(at), before[at], after[at]) for at in np.flatnonzero(shares).tolist()]
    return sorted(shifts)


def _movements(features: FeatureStore, shifts: list[_Shift]) -> list[Movement]:
    labels = features.shown_labels([shift.feature for shift in shifts])
    return [Movement(id=name, label=labels[name], before=before, after=after) for _, name, before, after in shifts]


def _superposed(fold: Fold, reference: Fold, aligned: Aligned) -> tuple[Fold, float]:
    """The fold moved onto the reference, and the TM-score of their aligned residues."""
    if fold.ca.equal(reference.ca):
        return fold, 1.0
    score, move = superpose(fold.ca.double().numpy()[aligned.theirs], reference.ca.double().numpy()[aligned.ours])
    return replace(fold, atoms=torch.from_numpy(move(fold.atoms.numpy())).float()), score


def _distances_moved(fold: Fold, reference: Fold, aligned: Aligned) -> list[float]:
    moved = torch.cdist(fold.ca, reference.ca).amin(1)
    moved[aligned.theirs] = (fold.ca[aligned.theirs] - reference.ca[aligned.ours]).norm(dim=1)
    return moved.double().round(decimals=2).tolist()


def first_block(taps: Iterable[Tap]) -> int:
    """The block after which changes at these taps first show. The language model comes before them all."""
    return min(-1 if tap.track == "lm" else tap.block for tap in taps)


def compare(
    encoder: Encoder,
    features: FeatureStore,
    original: EncodedFold,
    changed: EncodedFold,
    after_block: int = -1,
    aligned: Aligned | None = None,
) -> Change:
    """Only trunk features past `after_block` are listed, if it is given. Folds of different lengths need `aligned`."""
    aligned = aligned or Aligned.one_to_one(len(original.fold.sequence))
    before = codes_at(original, aligned.ours)
    after = codes_at(changed, aligned.theirs)
    taps = list(original.codes)
    listed = [tap for tap in taps if after_block < 0 or (tap.track != "lm" and tap.block > after_block)]
    shifts = _shifts(encoder, before, after, listed)
    fold, tm_score = _superposed(changed.fold, original.fold, aligned)
    by_track = {
        track: disruption(encoder.dictionaries, before, after, [t for t in taps if t.track == track])
        for track in dict.fromkeys(tap.track for tap in taps)
    }
    # Each track counts once: summed together, the pairs would outweigh the residues by the protein's length.
    overall = [by_track[track] for track in TRUNK_TRACKS if track in by_track] or [by_track["lm"]]
    return Change(
        provenance=encoder.provenance,
        original=folded_protein(original.protein, original.fold),
        changed=folded_protein(changed.protein, fold),
        tm_score=tm_score,
        shift=_distances_moved(fold, original.fold, aligned),
        disruption=sum(overall) / len(overall),
        disruption_by_track=by_track,
        gained=_movements(features, [shift for shift in shifts[::-1][:_MOVERS] if shift.share > 0]),
        lost=_movements(features, [shift for shift in shifts[:_MOVERS] if shift.share < 0]),
    )
