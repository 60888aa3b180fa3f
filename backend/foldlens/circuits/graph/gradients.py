"""One backward pass from a graph's target to the sequence.

The trunk is taken a few blocks at a time, from the states that the fold kept, so memory does not grow with its depth.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from foldlens.circuits.attribution import PAIR_STATES_PER_BLOCK
from foldlens.circuits.graph.targets import Readout
from foldlens.circuits.replay import Replay
from foldlens.models.language import HeadWrites, LanguageOutput
from foldlens.models.memory import available_bytes, require_memory
from foldlens.models.trunk import BlockFunction, State, run_blocks
from foldlens.proteins.sequences import residue_ids
from foldlens.taps import TRUNK_TRACKS, Tap

# What a backward pass may keep. A block that needs more by itself recomputes its updates one by one.
_KEPT_BYTES = {"cpu": 1 << 30, "cuda": 1 << 34}
_PAIR_STATES_PER_UPDATE = 25
_WIDTHS_PER_LANGUAGE_LAYER = 16

HeadReader = Callable[[int, HeadWrites, Float[Tensor, "heads residues residues"]], None]
"""Is shown each layer's number, what its heads write, and their attributions at each pair."""


class Gradients(NamedTuple):
    states: dict[Tap, Tensor]
    """At each of the dictionaries' taps that lies before the target."""
    channels: Float[Tensor, "residues residues channels"] | None
    residues: Float[Tensor, " residues"]
    """To first order, what the target loses when each residue alone is replaced by its `substitute`."""


def substitute(sequence: str) -> str:
    """An alanine scan's replacement for each residue: alanine, or glycine for an alanine."""
    return "".join("G" if letter == "A" else "A" for letter in sequence)


def _leaves(*tensors: Tensor) -> list[Tensor]:
    return [tensor.detach().requires_grad_() for tensor in tensors]


def _trunk_blocks(replay: Replay) -> set[int]:
    return {tap.block for tap in replay.dictionaries if tap.track != "lm"}


def _spans(replay: Replay, start: State, blocks: range) -> Iterator[tuple[State, range, Sequence[BlockFunction]]]:
    """The blocks from the last to the first, in runs whose backward pass fits, each with its input."""
    model = replay.model
    room = min(_KEPT_BYTES[model.device.type], available_bytes(model.device))
    together = room // (start.pair.nbytes * PAIR_STATES_PER_BLOCK)
    functions = model.blocks if together else [block.checkpointed for block in model.blocks]
    step = max(1, together)
    spans = [blocks[first : first + step] for first in range(0, len(blocks), step)]
    inputs = [start]
    with torch.no_grad():
        for span in spans[:-1]:
            inputs.append(run_blocks(model.blocks, State(inputs[-1].single, inputs[-1].pair.clone()), span)[0])
    for span in reversed(spans):
        yield inputs.pop(), span, functions


def _through_trunk(
    replay: Replay, target: Readout, on_progress: Callable[[float], None]
) -> tuple[dict[Tap, Tensor], State]:
    """The gradients at the trunk's taps, and at the first block's input."""
    last = target.tap.block
    kept = sorted(block for block in _trunk_blocks(replay) if block < last)
    found: dict[Tap, Tensor] = {}
    gradient: State | None = None
    for before, end in reversed(list(pairwise([-1, *kept, last]))):
        start = replay.after(before) if before >= 0 else replay.model.start(replay.inputs)
        for state, span, blocks in _spans(replay, start, range(before + 1, end + 1)):
            inputs = State(*_leaves(*state))
            output, _ = run_blocks(blocks, inputs, span)
            if gradient is None:
                ends = _leaves(*output)
                value = target.read(ends[TRUNK_TRACKS.index(target.tap.track)][0])
                gradient = State(*torch.autograd.grad(value, ends, materialize_grads=True))
            # The read-out follows the last block's taps. A feature's own block is not before it.
            if span[-1] < last or target.record.kind != "feature":
                here = {Tap(track, span[-1]): one[0] for track, one in zip(TRUNK_TRACKS, gradient, strict=True)}
                found |= {tap: one for tap, one in here.items() if tap in replay.dictionaries}
            gradient = State(*torch.autograd.grad(output, inputs, gradient))
            on_progress(1 - span[0] / (last + 1))
    assert gradient is not None
    return found, gradient


def _through_embedding(replay: Replay, gradient: State) -> tuple[LanguageOutput, Tensor]:
    """The gradients at the language model's outputs, and what each residue gives the trunk without going through it."""
    model = replay.model
    real = replay.inputs.language
    layers = _leaves(*real.layers)
    channels = [] if real.channels is None else _leaves(real.channels)
    start = model.start(replay.inputs._replace(language=LanguageOutput(layers, *channels)))
    value = (start.single * gradient.single).sum() + (start.pair * gradient.pair).sum()
    found = torch.autograd.grad(value, [*layers, *channels], materialize_grads=True)

    with torch.no_grad():
        (sequence,) = replay.inputs.sequences
        ids = (torch.tensor([residue_ids(one)], device=model.device) for one in (sequence, substitute(sequence)))
        own, replaced = (model.embed(one, real).single for one in ids)
    return LanguageOutput(found[: len(layers)], *found[len(layers) :]), ((own - replaced) * gradient.single).sum(-1)[0]


def _through_language(
    replay: Replay, read: Callable[[list[Tensor]], Tensor], channels: Tensor | None, read_heads: HeadReader
) -> dict[int, Tensor]:
    """The gradients at layer 0 and the `lm` taps, of `read(layers)` and of what the heads write along `channels`."""
    model = replay.model
    tapped = sorted({0} | {tap.block for tap in replay.dictionaries if tap.track == "lm"})
    probes = {layer: torch.zeros_like(replay.inputs.language.layers[layer], requires_grad=True) for layer in tapped}
    terms = []

    @torch.enable_grad()
    def slope(layer: int, maps: Tensor, _: Tensor) -> Tensor:
        assert channels is not None
        (own,) = _leaves(maps[0])
        writes = model.head_writes(layer, own)
        shares = writes.along(channels)
        read_heads(layer, writes, shares.detach())
        return torch.autograd.grad(shares.sum(), own)[0][None]

    def through_heads(layer: int, maps: Tensor) -> None:
        # The sum only puts the maps on the backward pass's way. Their true slope is worked out when it gets there,
        # so that nothing more is kept for each layer meanwhile.
        terms.append(maps.sum())
        maps.register_hook(partial(slope, layer, maps.detach()))

    splices = {layer: partial(torch.add, other=probe) for layer, probe in probes.items()}
    layers = model.language.states(replay.inputs.sequences, None if channels is None else through_heads, None, splices)
    found = torch.autograd.grad(sum(terms, read(layers)), list(probes.values()), materialize_grads=True)
    return {layer: gradient[0] for layer, gradient in zip(tapped, found, strict=True)}


def _check_room(replay: Replay) -> None:
    model = replay.model
    language = model.language
    length = len(replay.encoded.fold.sequence)
    longest = max(b - a for a, b in pairwise(sorted({-1, len(model.blocks) - 1, *_trunk_blocks(replay)})))
    trunk = length**2 * model.widths.pair * (_PAIR_STATES_PER_UPDATE + longest + len(replay.dictionaries))
    layers = language.layers * length * (_WIDTHS_PER_LANGUAGE_LAYER * language.width + language.heads * length)
    require_memory(4 * max(trunk, layers), model.device, f"An attribution graph on {length:,} residues")


@torch.enable_grad()
def gradients(
    replay: Replay, target: Readout, read_heads: HeadReader, on_progress: Callable[[float], None]
) -> Gradients:
    _check_room(replay)
    states: dict[Tap, Tensor] = {}
    channels = None
    direct: Tensor | float = 0
    if target.tap.track == "lm":
        by_layer = _through_language(replay, lambda layers: target.read(layers[target.tap.block][0]), None, read_heads)
    else:
        states, at_start = _through_trunk(replay, target, on_progress)
        outputs, direct = _through_embedding(replay, at_start)
        channels = None if outputs.channels is None else outputs.channels[0]

        def read(layers: list[Tensor]) -> Tensor:
            return (torch.stack(layers) * torch.stack(list(outputs.layers))).sum()

        by_layer = _through_language(replay, read, channels, read_heads)

    # A head is read from its tap's features, but a feature is not read from the others at its own tap.
    deepest = target.tap.block - (target.record.kind == "feature")
    for tap in replay.dictionaries:
        if tap.track == "lm" and (target.tap.track != "lm" or tap.block <= deepest):
            states[tap] = by_layer[tap.block]
    sequence = replay.encoded.fold.sequence
    change = replay.model.language.embedding(sequence) - replay.model.language.embedding(substitute(sequence))
    return Gradients(states, channels, (by_layer[0] * change).sum(-1) + direct)
