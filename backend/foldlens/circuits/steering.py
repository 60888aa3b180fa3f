"""Scale, add to or clamp features during the last pass, and finish the fold."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import torch
from torch import Tensor

from foldlens.circuits.explanation import site_mask
from foldlens.circuits.records import Addition, Clamp, Scaling, Steering
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.encoder import EncodedFold, Encoder
from foldlens.models.model import FoldingModel
from foldlens.proteins.sequences import Protein
from foldlens.taps import ACTIVE, Tap, parse_feature


def _index(steering: Steering) -> int:
    return parse_feature(steering.feature)[1]


def _activation(steering: Steering, before: Tensor) -> Tensor:
    if isinstance(steering, Addition):
        return before + steering.add
    if isinstance(steering, Clamp):
        return torch.full_like(before, steering.clamp)
    return before * steering.scale


def _notes(steerings: Sequence[Steering]) -> list[str]:
    done = {
        "Scaled": [
            f"{one.feature} by {one.scale:g}" for one in steerings if isinstance(one, Scaling) and one.scale != 1
        ],
        "Added": [f"{one.add:g} to {one.feature}" for one in steerings if isinstance(one, Addition) and one.add],
        "Clamped": [f"{one.feature} to {one.clamp:g}" for one in steerings if isinstance(one, Clamp)],
    }
    return [f"{verb} {', '.join(some)}." for verb, some in done.items() if some]


def _steered(dictionary: Dictionary, steerings: Sequence[Steering], state: Tensor) -> Tensor:
    """The reconstruction error stays in the state, so a scale of one, or adding nothing, changes exactly nothing."""
    code = dictionary.encode(state)
    for index, same_feature in groupby(sorted(steerings, key=_index), key=_index):
        before = code.of(index)
        after = before
        for steering in same_feature:
            changed = _activation(steering, after)
            after = changed if steering.sites is None else changed.where(site_mask(steering.sites, after), after)
        moved = after != before
        state = state.index_put((moved,), (after - before)[moved][:, None] * dictionary.W_dec[index], accumulate=True)
    return state


def why_without_effect(model: FoldingModel, original: EncodedFold, scaling: Steering) -> str | None:
    """A sentence on why this change, or a part of it, can change nothing. None if it can."""
    tap, index = parse_feature(scaling.feature)
    fires = original.codes[tap].of(index) > ACTIVE
    only_scales = isinstance(scaling, Scaling)
    if only_scales and not fires.any():
        return f"{scaling.feature} does not fire on this protein, so scaling it changes nothing."
    if not model.reaches_fold(tap):
        verb = "scaling" if only_scales else "steering"
        return (
            f"{scaling.feature} is at the last block, and {model.info.name} reads its fold from the pair "
            f"track alone, so {verb} it changes nothing. Choose an earlier block."
        )
    silent = [site for site in scaling.sites or () if not fires[tuple(position - 1 for position in site)]]
    if only_scales and silent:
        sites = "; ".join(", ".join(map(str, site)) for site in silent)
        return f"{scaling.feature} does not fire at {sites}, so scaling it there changes nothing."
    return None


def steered_fold(encoder: Encoder, protein: Protein, scalings: Sequence[Steering]) -> EncodedFold:
    by_tap: dict[Tap, list[Steering]] = {}
    for scaling in scalings:
        by_tap.setdefault(parse_feature(scaling.feature)[0], []).append(scaling)
    splices = {str(tap): partial(_steered, encoder.dictionaries[tap], some) for tap, some in by_tap.items()}
    return encoder.encode(protein.noted(*_notes(scalings)), splices)
