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
from foldlens.circuits.records import Ablation, Case, EdgeTest
from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.dictionaries.encoder import Encoder
from foldlens.errors import Refusal
from foldlens.models.fold import Fold
from foldlens.models.model import FoldingModel
from foldlens.models.trunk import State, run_blocks
from foldlens.proteins.sequences import Protein
from foldlens.storage.manifest import Ratio
from foldlens.taps import TRUNK_TRACKS, Tap, parse_feature

_RESAMPLES = 2000


def matched_direction(write: Tensor, reader: Tensor, random: Tensor) -> Tensor:
    """A control direction: a unit vector with the same cosine to `reader` as the unit vector `write`.

    Its part at right angles to `reader` is taken from `random`.
    """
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
    """Remove the source from the fold, then each control direction, and measure what the target and distogram lose.

    Returns None unless both features fire. The fold's states must hold both tracks at the source's block.
    """
    source_tap, source_index = parse_feature(source)
    target_tap, target_index = parse_feature(target)
    strength = codes[source_tap].of(source_index)
    reader = Target.where_it_fires(target_tap, target_index, codes[target_tap])
    if not (strength.any() and reader.sites.any()):
        return None

    target_dictionary = dictionaries[target_tap]
    before = reader.read(fold.states[str(target_tap)], target_dictionary)
    probabilities = fold.distogram.logits.softmax(-1)
    later_blocks = range(source_tap.block + 1, len(model.blocks))

    def without(direction: Tensor) -> tuple[float, float]:
        """How much the target falls, and how far the distogram moves, when this direction is subtracted."""
        tracks = {track: fold.states[str(Tap(track, source_tap.block))].clone() for track in TRUNK_TRACKS}
        tracks[source_tap.track] -= strength[..., None] * direction
        start = State(*(one[None] for one in tracks.values()))
        end, captured = run_blocks(model.blocks, start, later_blocks, taps=[target_tap])
        after = reader.read(captured[target_tap][0], target_dictionary)
        shift = (model.distogram(end.pair[0]).logits.softmax(-1) - probabilities).abs().sum(-1).mean()
        return float(before - after), float(shift)

    write = dictionaries[source_tap].W_dec[source_index]
    generator = torch.Generator().manual_seed(zlib.crc32(f"{source} {target} {fold.sequence}".encode()))
    random = functional.normalize(torch.randn(len(write), generator=generator), dim=0).to(write)

    effect, shift = without(write)
    by_chance, random_shift = without(random)
    matched = None
    matched_shift = None
    if source_tap.track == target_tap.track:
        matched, matched_shift = without(matched_direction(write, target_dictionary.encoder[target_index], random))
    return Ablation(
        effect=effect,
        random=by_chance,
        matched=matched,
        shift=shift,
        random_shift=random_shift,
        matched_shift=matched_shift,
    )


def ablate_edge(encoder: Encoder, proteins: Sequence[Protein], source: str, target: str) -> EdgeTest:
    """Test an edge on each of the proteins where both its ends fire."""
    cases = []
    for protein in proteins:
        _, fold, codes = encoder.encode(protein)
        if found := ablate(encoder.model, encoder.dictionaries, fold, codes, source, target):
            cases.append(Case(protein=protein.id, **dict(found)))
    if not cases:
        names = " or ".join(protein.id for protein in proteins)
        raise Refusal(f"{source} and {target} do not both fire on {names}: choose another protein.")
    return EdgeTest(provenance=encoder.provenance, source=source, target=target, cases=cases)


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
    """How the real ablations compare with each kind of control that some case has."""
    ratios = {}
    for control in ("random", "matched", "random_shift", "matched_shift"):
        if found := against_control(targets, cases, control):
            (value, low, high, _), above = found
            count = sum(bool(getattr(case, control)) for case in cases)
            ratios[control] = Ratio(value=value, low=low, high=high, share_above=above.value, cases=count)
    return ratios


def rank_agreement(weights: Sequence[float], cases: Sequence[Ablation]) -> float | None:
    """Spearman's correlation of attributions with ablation effects, or None with under three distinct weights."""
    if len(set(weights)) <= 2:
        return None
    return float(stats.spearmanr(weights, [case.effect for case in cases]).statistic)
