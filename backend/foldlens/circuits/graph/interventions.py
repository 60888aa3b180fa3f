"""Take each node out for real. What the next taps lose gives its edges, and what the target loses is its check.

    edge(u, v) = sum over v's sites p of (the fall in v's pre-activation at p without u) * d target / d z_v[p]

What passes through the rest of v's tap is an edge to that tap's remainder.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from foldlens.circuits.graph.gradients import Gradients, substitute
from foldlens.circuits.graph.nodes import Source
from foldlens.circuits.graph.records import HEADS, GraphEdge
from foldlens.circuits.graph.targets import Readout
from foldlens.circuits.replay import Replay
from foldlens.models.model import PassInputs
from foldlens.taps import Tap

_LEAST_SHARE = 0.02  # Of the size of all its source's edges together, for an edge to be kept.


class Outcome(NamedTuple):
    measured: float | None
    edges: list[GraphEdge]


def remainder_id(tap: str) -> str:
    return f"{tap}.remainder"


def _without(source: Source, state: Tensor) -> Tensor:
    assert source.write is not None
    return state.index_put(source.at, -source.write, accumulate=True)


class Interventions:
    def __init__(self, replay: Replay, target: Readout, gradients: Gradients, shown: Sequence[Source]) -> None:
        self._replay = replay
        self._model = replay.model
        self._target = target
        self._gradients = gradients
        self._shown = shown

    def _next_taps(self, source: Source) -> list[Tap]:
        """The next `lm` tap if there is one, and otherwise the taps of the next tapped block."""
        own = Tap.parse(source.tap) if source.kind == "feature" else None
        taps = sorted(self._gradients.states)
        if own and own.track != "lm":
            trunk = [tap for tap in taps if tap.track != "lm" and tap.block > own.block]
        else:
            layers = [tap for tap in taps if tap.track == "lm" and (own is None or tap > own)]
            if layers and source.kind != "head":
                return layers[:1]
            trunk = [tap for tap in taps if tap.track != "lm"]
        return [tap for tap in trunk if tap.block == min(other.block for other in trunk)]

    def _changed_inputs(self, source: Source, head_writes: dict[Source, Tensor]) -> PassInputs:
        """The last pass's inputs without a residue, a head or an `lm` feature. `head_writes` is filled on the way."""
        real = self._replay.inputs

        def read_maps(layer: int, maps: Tensor) -> None:
            if heads := [one for one in self._shown if one.kind == "head" and one.layer == layer]:
                writes = self._model.head_writes(layer, maps[0])
                head_writes.update({head: writes.at(head.index, head.sites) for head in heads})

        if source.kind == "residue":
            (sequence,) = real.sequences
            mutant = sequence[: source.index] + substitute(sequence[source.index]) + sequence[source.index + 1 :]
            return PassInputs([mutant], self._model.read_language([mutant], None, read_maps), real.previous)
        if source.kind == "head":
            assert real.language.channels is not None
            channels = _without(source, real.language.channels[0])[None]
            return real._replace(language=real.language._replace(channels=channels))
        splices = self._model.batch_splices({source.tap: lambda state: _without(source, state)})
        return self._model.splice_language(real, splices, read_maps)

    def _into_heads(self, inputs: PassInputs, head_writes: dict[Source, Tensor]) -> dict[str, float]:
        gradient = self._gradients.channels
        real = self._replay.inputs.language.channels
        if gradient is None or real is None or inputs.language.channels is None:
            return {}
        weights = {
            head.id: head.attribution - float((write * gradient[head.at]).sum()) for head, write in head_writes.items()
        }
        whole = float(((real - inputs.language.channels) * gradient).sum())
        return weights | {remainder_id(HEADS): whole - sum(weights.values())}

    def _into_tap(self, tap: Tap, state: Tensor) -> dict[str, float]:
        dictionary = self._replay.dictionaries[tap]
        gradient = self._gradients.states[tap]
        fall = self._replay.state(tap) - state
        weights = {
            node.id: float(
                (fall[node.at] @ dictionary.encoder[node.index]) @ (gradient[node.at] @ dictionary.W_dec[node.index])
            )
            for node in self._shown
            if node.tap == str(tap)
        }
        return weights | {remainder_id(str(tap)): float((fall * gradient).sum()) - sum(weights.values())}

    @torch.no_grad()
    def take_out(self, source: Source, measure: bool) -> Outcome:
        """Without `measure`, the pass stops at the next taps."""
        following = self._next_taps(source)
        taps = {*following, self._target.tap} if measure else set(following)
        weights: dict[str, float] = {}
        if source.kind == "feature" and (tap := Tap.parse(source.tap)).track != "lm":
            states = self._replay.spliced(tap, lambda state: _without(source, state), taps)
        else:
            head_writes: dict[Source, Tensor] = {}
            inputs = self._changed_inputs(source, head_writes)
            states = self._replay.from_inputs(inputs, taps)
            if source.kind != "head":
                weights |= self._into_heads(inputs, head_writes)

        for tap in following:
            weights |= self._into_tap(tap, states[tap])
        least = _LEAST_SHARE * sum(map(abs, weights.values()))
        edges = [GraphEdge(source=source.id, target=to, weight=one) for to, one in weights.items() if abs(one) > least]
        measured = self._target.value - float(self._target.read(states[self._target.tap])) if measure else None
        return Outcome(measured, edges)
