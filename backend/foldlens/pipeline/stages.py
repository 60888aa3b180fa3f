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
        lambda context: {name: len(shard) for name, shard in context.plan.samples.items()},
        state_samples.sample_path,
        BuildContext.sample,
    ),
    "train": Stage(
        "Training dictionaries",
        lambda context: {tap: size.steps for tap, size in context.plan.dictionaries.items()},
        lambda plan, tap: layout.dictionary_folder(plan.folder, tap) / layout.DICTIONARY_CONFIG,
        BuildContext.train,
    ),
    "label": Stage(
        "Labelling features",
        lambda context: {tap: size.features for tap, size in context.plan.dictionaries.items()},
        label_tables.labelled_path,
        BuildContext.label,
    ),
    "detect": Stage(
        "Fitting detectors", lambda _: dict.fromkeys(SITE_TYPES, 1), label_tables.detector_path, BuildContext.detect
    ),
    "index": Stage(
        "Indexing proteins",
        lambda context: dict(enumerate(map(len, context.plan.shards))),
        lambda plan, shard: layout.protein_shard(plan.folder, shard),
        BuildContext.index,
    ),
    "survey": Stage(
        "Surveying short proteins",
        lambda context: edge_traces.survey_parts(context.plan),
        edge_traces.survey_path,
        BuildContext.survey,
    ),
    "choose": Stage(
        "Choosing targets", lambda _: {0: 1}, lambda plan, _: edge_traces.targets_path(plan), BuildContext.choose
    ),
    "trace": Stage(
        "Tracing edges",
        lambda context: dict(enumerate(map(len, context.targets.by_protein))),
        edge_traces.trace_path,
        BuildContext.trace,
    ),
    "ablate": Stage(
        "Ablating edges",
        lambda context: {protein: len(cases) for protein, cases in context.cases.items()},
        edge_tests.ablation_path,
        BuildContext.ablate,
    ),
}
TRACING = ("survey", "choose", "trace", "ablate")


def do_unit(context: BuildContext, name: str, number: int, advance: Advance) -> None:
    """The unit is locked, because a worker that was taken for dead may still be working on it."""
    stage = STAGES[name]
    plan = context.plan
    unit = list(stage.sizes(context))[number]
    with FileLock(plan.work / "locks" / f"{name}.{number}"):
        if not stage.product(plan, unit).exists():
            stage.work(context, unit, advance)
