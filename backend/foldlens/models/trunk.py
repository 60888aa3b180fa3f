"""The one loop over folding blocks. Capture, splicing, resuming and attribution all go through it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from foldlens.models.block import Mask
from foldlens.models.tiles import Pair, Single
from foldlens.taps import TRUNK_TRACKS, Tap

Splice = Callable[[Tensor], Tensor]
BlockFunction = Callable[[Single, Pair, Mask], tuple[Single, Pair]]


class State(NamedTuple):
    single: Single
    pair: Pair


def run_blocks(
    blocks: Sequence[BlockFunction],
    state: State,
    span: range,
    *,
    mask: Mask = None,
    taps: Collection[Tap] = (),
    splices: Mapping[Tap, Splice] | None = None,
) -> tuple[State, dict[Tap, Tensor]]:
    """Run the blocks of `span`. A block's output is spliced, then captured.

    Without gradients `state.pair` is overwritten: pass a copy to keep it.
    """
    captured = {}
    for index in span:
        tracks = list(blocks[index](*state, mask))
        for which, track in enumerate(TRUNK_TRACKS):
            tap = Tap(track, index)
            if splices and tap in splices:
                tracks[which] = splices[tap](tracks[which]).clone()
            if tap in taps:
                overwritten = not torch.is_grad_enabled() and index != span[-1]
                captured[tap] = tracks[which].clone() if overwritten else tracks[which]
        state = State(*tracks)
    return state, captured
