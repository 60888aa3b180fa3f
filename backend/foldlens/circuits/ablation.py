"""Test an edge in the live pass: take the source's write out, and see what the target and the distogram lose."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from scipy import stats
from torch import Tensor
from torch.nn import functional

from foldlens import bootstrap
from foldlens.bootstrap import Estimate
from foldlens.circuits.attribution import Target
from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.models.fold import Fold
from foldlens.models.model import FoldingModel
from foldlens.models.trunk import State, run_blocks
from foldlens.results.circuit import Ablation, Ratio
from foldlens.results.taps import TRUNK_TRACKS, Tap, parse_feature

_RESAMPLES = 2000


def matched_direction(write: Tensor, reader: Tensor, random: Tensor) -> Tensor:
    """A unit vector with the cosine to `reader` that the unit vector `write` has, and otherwise as `random`."""
    axis = functional.normalize(reader, dim=0)
    across = functional.normalize(random - (random @ axis) * axis, dim=0)
    cosine = write @ axis
    return cosine * axis + (1 - cosine**2).clamp_min(0).sqrt() * across


@torch.no_grad()
def ablate(
    model: FoldingModel,
    dictionaries: Mapping[Tap, Dictionary],
    fold: Fold,
    codes: Mapping[Tap, Code],
    source: str,
    target: str,
) -> Ablation | None:
    """None unless both features fire on the fold, whose states must hold both tracks at the source's block."""
    (first, index) = parse_feature(source)
    (last, reading) = parse_feature(target)
    strength = codes[first].of(index)
    reader = Target.where_it_fires(last, reading, codes[last])
    if not (strength.any() and reader.sites.any()):
        return None
    before = reader.read(fold.states[str(last)], dictionaries[last])
    chances = fold.distogram.logits.softmax(-1)

    def without(direction: Tensor) -> tuple[float, float]:
        tracks = {track: fold.states[str(Tap(track, first.block))].clone() for track in TRUNK_TRACKS}
        tracks[first.track] -= strength[..., None] * direction
        span = range(first.block + 1, len(model.blocks))
        state, reached = run_blocks(model.blocks, State(*(one[None] for one in tracks.values())), span, taps=[last])
        shift = (model.distogram(state.pair[0]).logits.softmax(-1) - chances).abs().sum(-1).mean()
        return float(before - reader.read(reached[last][0], dictionaries[last])), float(shift)

    write = dictionaries[first].W_dec[index]
    generator = torch.Generator().manual_seed(zlib.crc32(f"{source} {target} {fold.sequence}".encode()))
    random = functional.normalize(torch.randn(len(write), generator=generator), dim=0).to(write)
    (effect, shift) = without(write)
    (by_chance, random_shift) = without(random)
    matched = None
    matched_shift = None
    if first.track == last.track:
        matched, matched_shift = without(matched_direction(write, dictionaries[last].encoder[reading], random))
    return Ablation(
        effect=effect,
        random=by_chance,
        matched=matched,
        shift=shift,
        random_shift=random_shift,
        matched_shift=matched_shift,
    )


def mean_ablation(cases: Sequence[Ablation]) -> Ablation:
    """A control's sign is chance, so its size is averaged."""
    columns = {name: [getattr(case, name) for case in cases] for name in Ablation.model_fields}
    means = {
        name: None if None in values else np.mean(values if name == "effect" else np.abs(values))
        for name, values in columns.items()
    }
    return Ablation.model_validate(means)


def against_control(
    targets: Sequence[str], cases: Sequence[Ablation], control: str
) -> tuple[Estimate, Estimate] | None:
    """The ratio of mean absolute effects, and the share of cases above the control. None if no case has it."""
    real = "shift" if control.endswith("shift") else "effect"
    rows = [
        (target, abs(getattr(case, real)), abs(getattr(case, control)))
        for target, case in zip(targets, cases, strict=True)
        if getattr(case, control)
    ]
    if not rows:
        return None
    groups, effects, controls = map(np.array, zip(*rows, strict=True))
    return bootstrap.ratio(effects, controls, groups, _RESAMPLES), bootstrap.mean(effects > controls, groups)


def control_ratios(targets: Sequence[str], cases: Sequence[Ablation]) -> dict[str, Ratio]:
    ratios = {}
    for control in ("random", "matched", "random_shift", "matched_shift"):
        if found := against_control(targets, cases, control):
            (value, low, high, _), above = found
            count = sum(bool(getattr(case, control)) for case in cases)
            ratios[control] = Ratio(value=value, low=low, high=high, share_above=above.value, cases=count)
    return ratios


def rank_agreement(weights: Sequence[float], cases: Sequence[Ablation]) -> float | None:
    return float(stats.spearmanr(weights, [case.effect for case in cases]).statistic) if len(set(weights)) > 2 else None
