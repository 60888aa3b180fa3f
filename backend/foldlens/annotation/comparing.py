"""How one fold differs from another: in structure, and in its features."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from foldlens.annotation.folded import folded_protein
from foldlens.atlas.reader import Atlas
from foldlens.dictionaries.dictionary import Code
from foldlens.models.fold import Fold
from foldlens.proteins.geometry import superpose
from foldlens.proteins.sequences import Protein
from foldlens.results.circuit import Change, Movement
from foldlens.results.provenance import Provenance
from foldlens.results.taps import TRUNK_TRACKS, Tap

_MOVERS = 20


class Encoded(NamedTuple):
    protein: Protein
    fold: Fold
    codes: Mapping[Tap, Code]


def disruption(atlas: Atlas, before: Mapping[Tap, Code], after: Mapping[Tap, Code], taps: Iterable[Tap]) -> float:
    """The summed change in the codes at `taps`, over their sum before and after: from 0 to 1."""
    totals = np.zeros(2)
    for tap in taps:
        one, other = (codes[tap].matrix(atlas.manifest.dictionaries[str(tap)].features) for codes in (before, after))
        totals += abs(other - one).sum(), one.sum() + other.sum()
    return float(totals[0] / (totals[1] or 1))


def compare(atlas: Atlas, provenance: Provenance, original: Encoded, changed: Encoded, after_block: int = -1) -> Change:
    """Only trunk features past `after_block` are listed, if it is given."""
    moved = []
    for tap in original.codes:
        if after_block < 0 or (tap.track != "lm" and tap.block > after_block):
            size = atlas.manifest.dictionaries[str(tap)].features
            before, after = (one.codes[tap].matrix(size).sum(0) for one in (original, changed))
            shares = (after - before) / (before.sum() or 1)
            moved += [(shares[at], tap.feature(at), before[at], after[at]) for at in np.flatnonzero(shares).tolist()]
    moved.sort()
    chosen = [row for row in moved[::-1][:_MOVERS] if row[0] > 0], [row for row in moved[:_MOVERS] if row[0] < 0]
    labels = atlas.labels_of([row[1] for rows in chosen for row in rows])
    gained, lost = (
        [Movement(id=name, label=labels[name], before=before, after=after) for _, name, before, after in rows]
        for rows in chosen
    )
    fold, score = changed.fold, 1.0
    if not fold.ca.equal(original.fold.ca):
        score, place = superpose(fold.ca.double().numpy(), original.fold.ca.double().numpy())
        fold = replace(fold, atoms=torch.from_numpy(place(fold.atoms.numpy())).float())
    by_track = {
        track: disruption(atlas, original.codes, changed.codes, [tap for tap in changed.codes if tap.track == track])
        for track in dict.fromkeys(tap.track for tap in changed.codes)
    }
    # Each track counts once: summed together, the pairs would outweigh the residues by the protein's length.
    overall = [by_track[track] for track in TRUNK_TRACKS if track in by_track] or [by_track["lm"]]
    return Change(
        provenance=provenance,
        original=folded_protein(original.protein, original.fold),
        changed=folded_protein(changed.protein, fold),
        tm_score=score,
        shift=(fold.ca - original.fold.ca).norm(dim=1).double().round(decimals=2).tolist(),
        disruption=sum(overall) / len(overall),
        disruption_by_track=by_track,
        gained=gained,
        lost=lost,
    )
