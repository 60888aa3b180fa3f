"""Every choice that a build makes, fixed from its inputs before any work, so that a resumed build makes the same."""

import hashlib
import itertools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foldlens.atlas.manifest import Options
from foldlens.dictionaries.training import count_steps
from foldlens.errors import Refusal
from foldlens.models.model import FoldingModel
from foldlens.proteins.homology import clusters, hold_out
from foldlens.proteins.sequences import Protein
from foldlens.results.taps import TRUNK_TRACKS, Tap

WORK = ".foldlens-build"
"""The folder, inside an unfinished atlas, of everything that the finished one does not keep."""

SAMPLE_RESIDUES = 512
SAMPLE_PAIRS = 4000
"""The most that one protein gives to the training sample."""

_HELD_OUT = 0.1
_SHARD_PROTEINS = 128
_SHARD_PAIRS = 600_000
_TRACED_PROTEINS = 12
_TRACED_LENGTH = 70  # Long enough to have a fold; attribution's cost grows with the square of it.
_ROWS_PER_FEATURE = 24

Shard = list[Protein]


def sampled_rows(tap: Tap, protein: Protein) -> int:
    length = len(protein.sequence)
    return min(length**2, SAMPLE_PAIRS) if tap.track == "pair" else min(length, SAMPLE_RESIDUES)


@dataclass(frozen=True)
class DictionaryPlan:
    features: int
    k: int
    batch_size: int
    epochs: float
    learning_rate: float
    seed: int
    rows: int

    @property
    def steps(self) -> int:
        return count_steps(self.rows, self.batch_size, self.epochs)


@dataclass(frozen=True)
class Plan:
    folder: Path
    options: Options
    recycles: int
    dictionaries: dict[Tap, DictionaryPlan]
    samples: dict[str, Shard]
    """By name: `train-0`, `held-0` and so on."""
    shards: list[Shard]
    traced: list[Protein]

    @property
    def work(self) -> Path:
        return self.folder / WORK

    @property
    def taps(self) -> list[str]:
        return [str(tap) for tap in self.dictionaries]

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Adjacent blocks, of those that are tapped on both tracks."""
        tapped = {tap.block for tap in self.dictionaries}
        blocks = sorted(
            block for block in tapped if all(Tap(track, block) in self.dictionaries for track in TRUNK_TRACKS)
        )
        return list(itertools.pairwise(blocks))


def corpus_checksum(proteins: Sequence[Protein]) -> str:
    digest = hashlib.sha256()
    for protein in proteins:
        digest.update(json.dumps([protein.id, protein.name, protein.sequence]).encode())
    return digest.hexdigest()


def _shards(proteins: Sequence[Protein]) -> list[Shard]:
    """Similar lengths go together, so that they batch, and each shard is about the same work."""
    shards: list[Shard] = []
    for protein in sorted(proteins, key=lambda protein: len(protein.sequence)):
        room = min(_SHARD_PROTEINS, _SHARD_PAIRS // len(protein.sequence) ** 2)
        if not shards or len(shards[-1]) >= room:
            shards.append([])
        shards[-1].append(protein)
    return shards


def _plan_dictionary(model: FoldingModel, tap: Tap, rows: int, options: Options) -> DictionaryPlan:
    """The paper's sizes at ESMFold's widths, scaled down for a narrower model or a small sample."""
    if tap.track == "pair":
        chosen, usual, batch_size, epochs = options.pair_features, model.widths.pair**2 // 4, 8192, 25
    else:
        chosen, usual, batch_size, epochs = options.features, 8 * model.widths.single, 2048, 10
    features = chosen or max(32, min(usual, 2 ** int(math.log2(max(1, rows / _ROWS_PER_FEATURE)))))
    return DictionaryPlan(
        features=features,
        k=min(16, max(1, model.width(tap) // 8), features),
        batch_size=batch_size,
        epochs=max(epochs, options.min_steps * min(batch_size, rows) / rows),
        learning_rate=4e-4 * min(4, max(1, 4096 / features) ** 0.5),
        seed=options.seed,
        rows=rows,
    )


def _choose_traced(proteins: Sequence[Protein]) -> list[Protein]:
    """Short proteins, no two of them related."""
    near = sorted(proteins, key=lambda protein: abs(len(protein.sequence) - _TRACED_LENGTH))[: 3 * _TRACED_PROTEINS]
    _, firsts = np.unique(clusters([protein.sequence for protein in near]), return_index=True)
    return [near[index] for index in sorted(firsts)[:_TRACED_PROTEINS]]


def make_plan(folder: Path, model: FoldingModel, proteins: Sequence[Protein], options: Options) -> Plan:
    taps = list(dict.fromkeys(map(model.tap, options.taps or model.default_taps)))
    if options.seed < 0:
        raise Refusal("The seed cannot be negative.")
    model.check_fits(max(proteins, key=lambda protein: len(protein.sequence)), taps)
    random = np.random.default_rng(options.seed)
    sample = [proteins[index] for index in random.permutation(len(proteins))[: options.sample_proteins]]
    held = hold_out([protein.sequence for protein in sample], _HELD_OUT, random)
    sides = {
        side: [protein for protein, out in zip(sample, held, strict=True) if out == (side == "held")]
        for side in ("train", "held")
    }
    rows = {tap: sum(sampled_rows(tap, protein) for protein in sides["train"]) for tap in taps}
    return Plan(
        folder=folder,
        options=options,
        recycles=model.check_recycles(options.recycles),
        dictionaries={tap: _plan_dictionary(model, tap, rows[tap], options) for tap in taps},
        samples={f"{side}-{index}": shard for side in sides for index, shard in enumerate(_shards(sides[side]))},
        shards=_shards(proteins),
        traced=_choose_traced(proteins) if options.edge_targets > 0 else [],
    )
