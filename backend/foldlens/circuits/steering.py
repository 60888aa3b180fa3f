"""Scale features during the last pass, and finish the fold."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from foldlens.circuits.explanation import site_mask
from foldlens.circuits.records import Scaling
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.encoder import EncodedFold, Encoder
from foldlens.models.model import FoldingModel
from foldlens.proteins.sequences import Protein
from foldlens.taps import ACTIVE, Tap, parse_feature


def _scaled(dictionary: Dictionary, scalings: Sequence[Scaling], state: Tensor) -> Tensor:
    """The reconstruction error stays in the state, so a scale of one adds exactly nothing."""
    code = dictionary.encode(state)
    scales = torch.ones_like(code.values)
    for scaling in scalings:
        chosen = code.indices == parse_feature(scaling.feature)[1]
        if scaling.sites is not None:
            chosen &= site_mask(scaling.sites, chosen[..., 0])[..., None]
        scales[chosen] *= scaling.scale
    return state + dictionary.write(code._replace(values=(scales - 1) * code.values))


def why_without_effect(model: FoldingModel, original: EncodedFold, scaling: Scaling) -> str | None:
    """A sentence on why this scaling, or a part of it, can change nothing. None if it can."""
    tap, index = parse_feature(scaling.feature)
    fires = original.codes[tap].of(index) > ACTIVE
    if not fires.any():
        return f"{scaling.feature} does not fire on this protein, so scaling it changes nothing."
    if not model.reaches_fold(tap):
        return (
            f"{scaling.feature} is at the last block, and {model.info.name} reads its fold from the pair "
            "track alone, so scaling it changes nothing. Choose an earlier block."
        )
    if silent := [site for site in scaling.sites or () if not fires[tuple(position - 1 for position in site)]]:
        sites = "; ".join(", ".join(map(str, site)) for site in silent)
        return f"{scaling.feature} does not fire at {sites}, so scaling it there changes nothing."
    return None


def steered_fold(encoder: Encoder, protein: Protein, scalings: Sequence[Scaling]) -> EncodedFold:
    by_tap: dict[Tap, list[Scaling]] = {}
    for scaling in scalings:
        by_tap.setdefault(parse_feature(scaling.feature)[0], []).append(scaling)
    splices = {str(tap): partial(_scaled, encoder.dictionaries[tap], some) for tap, some in by_tap.items()}
    if done := ", ".join(f"{one.feature} by {one.scale:g}" for one in scalings if one.scale != 1):
        protein = protein.noted(f"Scaled {done}.")
    return encoder.encode(protein, splices)
