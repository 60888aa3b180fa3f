"""Integrated gradients from one tap's code to features at a later block.

With the source's code z at sites p:

    state(a)  = real state - (1 - a) z W_dec              the other track keeps its real state
    target(a) = the target's pre-activation, summed over the sites where it fires in the real pass
    edge(i)   = sum over p of z[p, i] * the integral over a of d target(a) / d z[p, i]

The reconstruction error stays in the state, so a = 1 is the model's real pass. The target's sites are held fixed,
because gradients miss the jumps of a live TopK, and the edges would not add up to the change that they explain.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.errors import Refusal
from foldlens.models.block import Block
from foldlens.models.memory import available_bytes
from foldlens.models.trunk import BlockFunction, State, run_blocks
from foldlens.taps import ACTIVE, TRUNK_TRACKS, Tap

Points = Sequence[tuple[float, float]]
"""Places on the path, each with its weight in the integral."""

# Pairs that one backward pass carries. Copies of a small protein, each with its own target, fill it up.
_PAIRS_PER_PASS = {"cpu": 4096, "cuda": 150_000}
PAIR_STATES_PER_BLOCK = 60  # What autograd keeps of one block, in pair states.


def midpoints(steps: int) -> Points:
    """The points of the midpoint rule on the interval from 0 to 1."""
    return [((step + 0.5) / steps, 1 / steps) for step in range(steps)]


def gauss_legendre(steps: int) -> Points:
    """The points of Gauss-Legendre quadrature on the interval from 0 to 1."""
    places, weights = np.polynomial.legendre.leggauss(steps)
    return list(zip(((places + 1) / 2).tolist(), (weights / 2).tolist(), strict=True))


class Readable(Protocol):
    """A number that is read from the state at one tap."""

    @property
    def tap(self) -> Tap: ...

    def read(self, state: Tensor, dictionary: Dictionary) -> Tensor: ...


class Target(NamedTuple):
    """A feature that edges lead to, with the sites where it is read."""

    tap: Tap
    feature: int
    sites: Bool[Tensor, "*sites"]

    @classmethod
    def where_it_fires(cls, tap: Tap, feature: int, code: Code) -> "Target":
        return cls(tap, feature, code.of(feature) > ACTIVE)

    def read(self, state: Tensor, dictionary: Dictionary) -> Tensor:
        """The feature's pre-activation in `state`, summed over its sites."""
        centred = state[self.sites] - dictionary.mean
        return centred.sum(0) @ dictionary.encoder[self.feature] + len(centred) * dictionary.b_enc[self.feature]


class AttributionPath:
    """The straight line from an empty code to the real one, at the source tap of one protein.

    `states` must hold both tracks at the source's block.
    """

    def __init__(
        self,
        blocks: Sequence[BlockFunction],
        dictionaries: Mapping[Tap, Dictionary],
        states: Mapping[str, Tensor],
        source: Tap,
        targets: Sequence[Readable],
    ) -> None:
        self._taps = {target.tap for target in targets}
        if source.track == "lm" or any(tap.track == "lm" or tap.block <= source.block for tap in self._taps):
            raise Refusal("An edge runs from a trunk feature to one at a later block.")

        self._blocks = list(blocks)
        self._dictionaries = dictionaries
        self._source = source
        self._targets = targets
        self.code = dictionaries[source].encode(states[str(source)])
        self._real = State(*(states[str(Tap(track, source.block))] for track in TRUNK_TRACKS))
        self._span = range(source.block + 1, max(tap.block for tap in self._taps) + 1)

        # If no target reads the last block's pair state, that block's pair updates can be skipped.
        last = self._span[-1]
        last_block = blocks[last]
        if Tap("pair", last) not in self._taps and isinstance(last_block, Block):
            self._blocks[last] = last_block.single_half

    def _run(self, blocks: Sequence[BlockFunction], change: Float[Tensor, "copies *sites k"]) -> dict[Tap, Tensor]:
        """The states at the targets' taps, for each copy of the protein, with `change` added to the source's code."""
        write = self._dictionaries[self._source].write(Code(self.code.indices.expand_as(change), change))
        tracks = (
            state + write if track == self._source.track else state.expand(len(change), *state.shape).clone()
            for track, state in zip(TRUNK_TRACKS, self._real, strict=True)
        )
        return run_blocks(blocks, State(*tracks), self._span, taps=self._taps)[1]

    def _read(self, target: Readable, captured: Mapping[Tap, Tensor], copy: int) -> Tensor:
        return target.read(captured[target.tap][copy], self._dictionaries[target.tap])

    def _attributions(self, points: Points) -> Iterator[tuple[int, Tensor, Float[Tensor, "*sites k"]]]:
        """Each target's value and its attribution to each entry of the code. One forward pass a point serves all."""
        pair = self._real.pair
        blocks = self._blocks
        copies = max(1, min(len(self._targets), _PAIRS_PER_PASS[pair.device.type] // len(pair) ** 2))
        if copies * pair.nbytes * PAIR_STATES_PER_BLOCK * len(self._span) > available_bytes(pair.device):
            blocks = [partial(checkpoint, block, use_reentrant=False) for block in blocks]
            copies = 1

        # A single target's pass skips the last block's pair updates, unless a pair target shares it.
        order = sorted(range(len(self._targets)), key=lambda index: self._targets[index].tap)
        for place, weight in points:
            change = torch.stack([(place - 1) * self.code.values] * copies).requires_grad_()
            captured = self._run(blocks, change)
            for first in range(0, len(order), copies):
                together = order[first : first + copies]
                readings = [self._read(self._targets[index], captured, copy) for copy, index in enumerate(together)]
                (gradients,) = torch.autograd.grad(readings, change, retain_graph=True)
                values = [reading.detach() for reading in readings]
                yield from zip(together, values, gradients * (weight * self.code.values), strict=False)
            del captured, readings

    @torch.enable_grad()
    def edges(self, points: Points) -> Float[Tensor, "targets features"]:
        """Each target's attribution to each source feature, integrated over `points`."""
        edges = self.code.values.new_zeros(len(self._targets), self._dictionaries[self._source].features)
        for index, _, shares in self._attributions(points):
            edges[index].index_add_(0, self.code.indices.flatten(), shares.flatten())
        return edges

    @torch.enable_grad()
    def point(self, place: float) -> tuple[float, Float[Tensor, "*sites k"]]:
        """For a path with one target: the target's value at `place`, and each code entry's share of its slope."""
        ((_, value, shares),) = self._attributions([(place, 1)])
        return float(value), shares
