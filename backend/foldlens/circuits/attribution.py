"""Edges by plain integrated gradients: one backward pass for each target and step.

With the source's code z at sites p:

    state(a)  = real state - (1 - a) z W_dec              the other track keeps its real state
    target(a) = the target's pre-activation, summed over the sites where it fires in the real pass
    edge(i)   = sum over p of z[p, i] * mean over midpoints a of d target(a) / d z[p, i]

The reconstruction error stays in the state, so a = 1 is the model's real pass. The target's sites are held fixed,
because gradients miss the jumps of a live TopK, and the edges would not add up to the change that they explain.
"""

from collections.abc import Mapping, Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.errors import Refusal
from foldlens.models.block import Block
from foldlens.models.trunk import State, run_blocks
from foldlens.results.features import ACTIVE
from foldlens.results.taps import TRUNK_TRACKS, Tap

Target = tuple[Tap, int]


@torch.enable_grad()
def integrated_gradients(
    blocks: Sequence[Block],
    dictionaries: Mapping[Tap, Dictionary],
    states: Mapping[str, Tensor],
    source: Tap,
    targets: Sequence[Target],
    steps: int,
) -> Float[Tensor, "targets features"]:
    """Each source feature's edge to each target, on one protein.

    `states` are a fold's, and hold both tracks at the source's block and each target's tap.
    """
    taps = {tap for tap, _ in targets}
    if source.track == "lm" or any(tap.track == "lm" or tap.block <= source.block for tap in taps):
        raise Refusal("An edge runs from a trunk feature to one at a later block.")
    real_codes = {tap: dictionaries[tap].encode(states[str(tap)]) for tap in taps}
    sites = [((real_codes[tap].indices == index) & (real_codes[tap].values > ACTIVE)).any(-1) for tap, index in targets]
    dictionary = dictionaries[source]
    code = dictionary.encode(states[str(source)])
    real = State(*(states[str(Tap(track, source.block))][None] for track in TRUNK_TRACKS))
    span = range(source.block + 1, max(tap.block for tap in taps) + 1)

    edges = code.values.new_zeros(len(targets), dictionary.features)
    for step in range(steps):
        change = (((step + 0.5) / steps - 1) * code.values).requires_grad_()
        moved = getattr(real, source.track) + dictionary.write(Code(code.indices, change))
        _, reached = run_blocks(blocks, real._replace(**{source.track: moved}), span, taps=taps)
        for edge, (tap, index), where in zip(edges, targets, sites, strict=True):
            # The mean and bias in a pre-activation are constants, which have no gradient.
            target = reached[tap][0][where].sum(0) @ dictionaries[tap].encoder[index]
            (gradient,) = torch.autograd.grad(target, change, retain_graph=True)
            edge.index_add_(0, code.indices.flatten(), (gradient * code.values).flatten(), alpha=1 / steps)
    return edges
