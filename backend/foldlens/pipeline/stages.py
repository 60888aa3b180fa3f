"""A build's stages. Each unit of one ends by renaming a file into place, and is skipped if that file is there."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from foldlens.pipeline import edge_tests, edge_traces, label_tables, state_samples
from foldlens.pipeline.context import BuildContext
from foldlens.pipeline.plan import Plan
from foldlens.pipeline.state_samples import Advance
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.storage import layout


class Stage(NamedTuple):
    title: str
    sizes: Callable[[BuildContext], Mapping[Any, int]]
    """Its units, each with how many times it advances."""
    product: Callable[[Plan, Any], Path]
    work: Callable[[BuildContext, Any, Advance], None]


STAGES = {
    "sample": Stage(
        "Sampling states",
        lambda shop: {name: len(shard) for name, shard in shop.plan.samples.items()},
        state_samples.sample_path,
        BuildContext.sample,
    ),
    "train": Stage(
        "Training dictionaries",
        lambda shop: {tap: size.steps for tap, size in shop.plan.dictionaries.items()},
        lambda plan, tap: layout.dictionary_folder(plan.folder, tap) / layout.DICTIONARY_CONFIG,
        BuildContext.train,
    ),
    "label": Stage(
        "Labelling features",
        lambda shop: {tap: size.features for tap, size in shop.plan.dictionaries.items()},
        label_tables.labelled_path,
        BuildContext.label,
    ),
    "detect": Stage(
        "Fitting detectors", lambda _: dict.fromkeys(SITE_TYPES, 1), label_tables.detector_path, BuildContext.detect
    ),
    "index": Stage(
        "Indexing proteins",
        lambda shop: dict(enumerate(map(len, shop.plan.shards))),
        lambda plan, shard: layout.protein_shard(plan.folder, shard),
        BuildContext.index,
    ),
    "survey": Stage(
        "Surveying short proteins",
        lambda shop: edge_traces.survey_parts(shop.plan),
        edge_traces.survey_path,
        BuildContext.survey,
    ),
    "choose": Stage(
        "Choosing targets", lambda _: {0: 1}, lambda plan, _: edge_traces.targets_path(plan), BuildContext.choose
    ),
    "trace": Stage(
        "Tracing edges",
        lambda shop: dict(enumerate(map(len, shop.targets.by_protein))),
        edge_traces.trace_path,
        BuildContext.trace,
    ),
    "ablate": Stage(
        "Ablating edges",
        lambda shop: {protein: len(cases) for protein, cases in shop.cases.items()},
        edge_tests.ablation_path,
        BuildContext.ablate,
    ),
}
TRACING = ("survey", "choose", "trace", "ablate")


def do_unit(workshop: BuildContext, name: str, number: int, advance: Advance) -> None:
    """Under a lock, since a worker that was taken for dead may still be at it."""
    stage = STAGES[name]
    plan = workshop.plan
    unit = list(stage.sizes(workshop))[number]
    with FileLock(plan.work / "locks" / f"{name}.{number}"):
        if not stage.product(plan, unit).exists():
            stage.work(workshop, unit, advance)
