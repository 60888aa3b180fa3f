"""A language-model layer's states on many proteins, with no fold. They are kept on disk, so a stopped run resumes."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import torch
from jaxtyping import Float
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from foldlens.errors import Refusal
from foldlens.files import atomic
from foldlens.models.model import FoldingModel

_SHARD_RESIDUES = 12_000
_PACKED_RESIDUES = {"cpu": 900, "cuda": _SHARD_RESIDUES}


def _groups(sequences: Iterable[str], residues: int) -> Iterator[list[str]]:
    """In order, each with about so many residues."""
    group: list[str] = []
    size = 0
    for sequence in sequences:
        group.append(sequence)
        size += len(sequence)
        if size >= residues:
            yield group
            group = []
            size = 0
    if group:
        yield group


def _stored(folder: Path) -> Iterator[tuple[str, Tensor]]:
    """Each sequence in the folder's shards, with its states, which are mapped and not yet read."""
    for path in sorted(folder.glob("[!.]*.safetensors")):
        with safe_open(path, "pt") as shard:
            sequences = json.loads(shard.metadata()["sequences"])
            yield from zip(sequences, shard.get_tensor("states").split(list(map(len, sequences))), strict=True)


def _write_shard(folder: Path, model: FoldingModel, layer: int, sequences: list[str]) -> None:
    packs = _groups(sequences, _PACKED_RESIDUES[model.device.type])
    states = torch.cat([state for pack in packs for state in model.language_states(pack, layer)]).half().cpu()
    if not states.isfinite().all():
        raise Refusal(
            f"The states at lm.{layer} are too large for 16 bits: choose the last layer, which is normalised."
        )
    listed = json.dumps(sequences)
    with atomic(folder / f"{hashlib.sha256(listed.encode()).hexdigest()[:32]}.safetensors") as partial:
        save_file({"states": states}, partial, {"sequences": listed})


def language_states(
    folder: Path, model: FoldingModel, layer: int, sequences: Sequence[str], advance: Callable[[int], None]
) -> Float[Tensor, "residues width"]:
    """The proteins' states end to end, in 16 bits. `advance` is told how many more residues are ready."""
    done = {sequence for sequence, _ in _stored(folder)}
    missing = [sequence for sequence in dict.fromkeys(sequences) if sequence not in done]
    advance(sum(map(len, sequences)) - sum(map(len, missing)))
    for shard in _groups(missing, _SHARD_RESIDUES):
        _write_shard(folder, model, layer, shard)
        advance(sum(map(len, shard)))
    states = dict(_stored(folder))
    return torch.cat([states[sequence] for sequence in sequences])
