"""Every choice that a build makes, fixed from its inputs before any work, so that a resumed build makes the same."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from foldlens.atlas.atlas import Atlas
from foldlens.circuits.records import TRACED_LENGTHS
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.training import count_steps, learning_rate_for
from foldlens.errors import Refusal
from foldlens.models.model import FoldingModel
from foldlens.proteins.homology import clusters, first_of_each_cluster, hold_out
from foldlens.proteins.sequences import Protein
from foldlens.storage.manifest import DictionaryInfo, Options
from foldlens.taps import TRUNK_TRACKS, Tap

WORK = ".foldlens-build"
"""The folder, inside an unfinished atlas, of everything that the finished one does not keep."""

_SAMPLE_PAIRS = 4_000_000
_PAIRS_PER_PROTEIN = 4000
_STRUCTURE_SHARE = 4  # A protein with a structure gives this many times the pairs, since pair labels are scored on it.
_HELD_OUT = 0.3
_SHARD_PROTEINS = 128
_SHARD_PAIRS = 600_000
_TRACED_PER_MINUTE = 4
_MOST_TRACED = 300
_TRACED_PER_SHOWN = 6
_ROWS_PER_FEATURE = 24

Shard = list[Protein]


class Traced(NamedTuple):
    protein: Protein
    in_corpus: bool


class Sampled(NamedTuple):
    """A protein of the first pass, which gives all its residues and some of its pairs."""

    protein: Protein
    cluster: int
    held: bool
    in_corpus: bool
    pairs: int

    def rows(self, tap: Tap) -> int:
        return self.pairs if tap.track == "pair" else len(self.protein.sequence)


@dataclass(frozen=True)
class DictionaryPlan:
    features: int
    k: int
    batch_size: int
    epochs: float
    learning_rate: float
    seed: int
    rows: int

    @classmethod
    def trained(cls, features: int, k: int) -> "DictionaryPlan":
        """For a dictionary that is already trained, so takes no steps."""
        return cls(features, k, batch_size=1, epochs=0, learning_rate=0, seed=0, rows=0)

    @property
    def steps(self) -> int:
        return count_steps(self.rows, self.batch_size, self.epochs) if self.rows else 0

    @property
    def training_settings(self) -> dict[str, Any]:
        """The arguments of `train_dictionary`."""
        return {name: value for name, value in asdict(self).items() if name != "rows"}

    def describe(self, dictionary: Dictionary, explained_variance: float | None) -> DictionaryInfo:
        return DictionaryInfo(
            width=dictionary.width,
            features=dictionary.features,
            k=dictionary.k,
            training_rows=self.rows,
            steps=self.steps,
            seed=self.seed,
            explained_variance=explained_variance,
        )


@dataclass(frozen=True)
class Plan:
    folder: Path
    options: Options
    recycles: int
    dictionaries: dict[Annotated[Tap, PlainValidator(Tap.parse), PlainSerializer(str, str)], DictionaryPlan]
    samples: dict[str, list[Sampled]]
    """By name: `train-0`, `held-0` and so on."""
    shards: list[Shard]
    traced: list[Traced]
    shown: list[Protein]
    """More of the corpus's short proteins, which are surveyed only so that each edge has an example."""
    folded_in: Path | None = None
    """An atlas whose stored folds are used in place of new ones. Only a plan with `lm` taps alone may have one."""

    @property
    def surveyed(self) -> list[Protein]:
        return [*(one.protein for one in self.traced), *self.shown]

    @property
    def work(self) -> Path:
        return self.folder / WORK

    @property
    def sampled(self) -> list[Sampled]:
        return [one for shard in self.samples.values() for one in shard]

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


def _shards(proteins: Sequence[Protein]) -> list[Shard]:
    """Similar lengths go together, so that they batch, and each shard is about the same work."""
    shards: list[Shard] = []
    for protein in sorted(proteins, key=lambda protein: len(protein.sequence)):
        room = min(_SHARD_PROTEINS, _SHARD_PAIRS // len(protein.sequence) ** 2)
        if not shards or len(shards[-1]) >= room:
            shards.append([])
        shards[-1].append(protein)
    return shards


def plan_dictionary(model: FoldingModel, tap: Tap, rows: int, options: Options) -> DictionaryPlan:
    """The paper's sizes at ESMFold's widths, scaled down for a narrower model or a small sample."""
    if tap.track == "pair":
        chosen = options.pair_features
        usual = model.widths.pair**2 // 4
        batch_size = 8192
        epochs = 25.0
    else:
        chosen = options.lm_features if tap.track == "lm" and options.lm_features else options.features
        usual = 8 * model.widths.single
        batch_size = 2048
        epochs = 10
    features = chosen or max(32, min(usual, 2 ** int(math.log2(max(1, rows / _ROWS_PER_FEATURE)))))
    if tap.track == "pair":
        epochs *= min(1, features / 4096)  # Each feature then sees as many pairs as one of the paper's.
    return DictionaryPlan(
        features=features,
        k=min(16, max(1, model.width(tap) // 8), features),
        batch_size=batch_size,
        epochs=max(epochs, options.min_steps * min(batch_size, rows) / rows),
        learning_rate=learning_rate_for(features),
        seed=options.seed,
        rows=rows,
    )


def _distance_from_traced_lengths(protein: Protein) -> int:
    shortest, longest = TRACED_LENGTHS
    return max(0, shortest - len(protein.sequence), len(protein.sequence) - longest)


def _with_traced(plan: Plan, corpus: Sequence[Protein], reference: Sequence[Protein]) -> Plan:
    """Short proteins, no two of them related. The corpus's come first, since only they can be an edge's example."""
    options = plan.options
    if not (options.edge_minutes and plan.spans):
        return plan
    count = int(np.clip(_TRACED_PER_MINUTE * options.edge_minutes, 2 * options.edge_proteins, _MOST_TRACED))
    shuffled = [reference[index] for index in np.random.default_rng(options.seed).permutation(len(reference))]
    near = sorted(
        [Traced(protein, True) for protein in corpus] + [Traced(protein, False) for protein in shuffled],
        key=lambda one: _distance_from_traced_lengths(one.protein),
    )[: 3 * count]
    traced = [near[index] for index in first_of_each_cluster([one.protein.sequence for one in near])[:count]]
    taken = {one.protein.id for one in traced if one.in_corpus}
    others = sorted((protein for protein in corpus if protein.id not in taken), key=_distance_from_traced_lengths)
    return replace(plan, traced=traced, shown=others[: len(traced) // _TRACED_PER_SHOWN])


def sample_for_fitting(
    corpus: Sequence[Protein], reference: Sequence[Protein], options: Options
) -> dict[str, list[Sampled]]:
    random = np.random.default_rng(options.seed)

    def some(proteins: Sequence[Protein], most: int) -> list[Protein]:
        return [proteins[index] for index in random.permutation(len(proteins))[:most]]

    own = some(corpus, options.sample_proteins)
    proteins = [
        *own,
        *some([protein for protein in reference if not protein.structure], options.reference_proteins),
        *some([protein for protein in reference if protein.structure], options.reference_structures),
    ]
    labels = clusters([protein.sequence for protein in proteins])
    held = hold_out(labels, _HELD_OUT, random)
    shares = np.array([_STRUCTURE_SHARE if protein.structure else 1 for protein in proteins])
    quotas = (_SAMPLE_PAIRS * shares // shares.sum()).clip(100, _PAIRS_PER_PROTEIN)
    sampled = {
        id(protein): Sampled(protein, int(label), bool(out), place < len(own), min(quota, len(protein.sequence) ** 2))
        for place, (protein, label, out, quota) in enumerate(zip(proteins, labels, held, quotas.tolist(), strict=True))
    }
    shards = {}
    for side, is_held in (("train", False), ("held", True)):
        on_side = [one.protein for one in sampled.values() if one.held == is_held]
        for index, shard in enumerate(_shards(on_side)):
            shards[f"{side}-{index}"] = [sampled[id(protein)] for protein in shard]
    return shards


def make_plan(
    folder: Path,
    model: FoldingModel,
    corpus: Sequence[Protein],
    reference: Sequence[Protein],
    options: Options,
    imported: Mapping[Tap, Dictionary],
) -> Plan:
    own = options.taps or ([] if imported else model.default_taps)
    taps = list(dict.fromkeys([*map(model.tap, own), *imported]))
    if options.seed < 0:
        raise Refusal("The seed cannot be negative.")
    model.check_fits(max([*corpus, *reference], key=lambda protein: len(protein.sequence)), taps)
    samples = sample_for_fitting(corpus, reference, options)
    rows = {tap: sum(one.rows(tap) for shard in samples.values() for one in shard if not one.held) for tap in taps}
    plan = Plan(
        folder=folder,
        options=options,
        recycles=model.check_recycles(options.recycles),
        dictionaries={
            tap: DictionaryPlan.trained(imported[tap].features, imported[tap].k)
            if tap in imported
            else plan_dictionary(model, tap, rows[tap], options)
            for tap in taps
        },
        samples=samples,
        shards=_shards(corpus),
        traced=[],
        shown=[],
    )
    return _with_traced(plan, corpus, reference)


def _plan_from_atlas(atlas: Atlas, folder: Path, options: Options, shards: list[Shard]) -> Plan:
    dictionaries = {
        Tap.parse(name): DictionaryPlan.trained(info.features, info.k)
        for name, info in atlas.manifest.dictionaries.items()
    }
    return Plan(folder, options, atlas.manifest.provenance.recycles, dictionaries, {}, shards, [], [])


def plan_indexing(
    source: Atlas, folder: Path, model: FoldingModel, corpus: Sequence[Protein], options: Options
) -> Plan:
    """For new proteins, with all that was fitted taken from `source`."""
    plan = _plan_from_atlas(source, folder, options, _shards(corpus))
    model.check_fits(plan.shards[-1][-1], plan.dictionaries)
    return plan


def plan_tracing(atlas: Atlas, reference: Sequence[Protein], options: Options) -> Plan:
    """For a finished atlas, of which only the circuit is to be made again."""
    plan = _plan_from_atlas(atlas, atlas.folder, options, [])
    if not plan.spans:
        raise Refusal("Edges need two blocks that are tapped on both tracks, and this atlas has not.")
    return _with_traced(plan, [Protein(*row) for row in atlas.proteins.sequences()], reference)
