"""A build's stages. Each unit of one ends by renaming a file into place, and is skipped if that file is there."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from foldlens.atlas import layout
from foldlens.build import circuit, labelling, sampling, tracing
from foldlens.build.plan import Plan
from foldlens.build.sampling import Advance
from foldlens.build.workshop import Workshop
from foldlens.proteins.known import SITE_TYPES


class Stage(NamedTuple):
    title: str
    sizes: Callable[[Workshop], Mapping[Any, int]]
    """Its units, each with how many times it advances."""
    product: Callable[[Plan, Any], Path]
    work: Callable[[Workshop, Any, Advance], None]


STAGES = {
    "sample": Stage(
        "Sampling states",
        lambda shop: {name: len(shard) for name, shard in shop.plan.samples.items()},
        sampling.sample_path,
        Workshop.sample,
    ),
    "train": Stage(
        "Training dictionaries",
        lambda shop: {tap: size.steps for tap, size in shop.plan.dictionaries.items()},
        lambda plan, tap: layout.dictionary_folder(plan.folder, tap) / layout.DICTIONARY_CONFIG,
        Workshop.train,
    ),
    "label": Stage(
        "Labelling features",
        lambda shop: {tap: size.features for tap, size in shop.plan.dictionaries.items()},
        labelling.labelled_path,
        Workshop.label,
    ),
    "detect": Stage(
        "Fitting detectors", lambda _: dict.fromkeys(SITE_TYPES, 1), labelling.detector_path, Workshop.detect
    ),
    "index": Stage(
        "Indexing proteins",
        lambda shop: dict(enumerate(map(len, shop.plan.shards))),
        lambda plan, shard: layout.protein_shard(plan.folder, shard),
        Workshop.index,
    ),
    "survey": Stage(
        "Surveying short proteins", lambda shop: tracing.survey_parts(shop.plan), tracing.survey_path, Workshop.survey
    ),
    "choose": Stage("Choosing targets", lambda _: {0: 1}, lambda plan, _: tracing.targets_path(plan), Workshop.choose),
    "trace": Stage(
        "Tracing edges",
        lambda shop: dict(enumerate(map(len, shop.targets.by_protein))),
        tracing.trace_path,
        Workshop.trace,
    ),
    "ablate": Stage(
        "Ablating edges",
        lambda shop: {protein: len(cases) for protein, cases in shop.cases.items()},
        circuit.ablation_path,
        Workshop.ablate,
    ),
}
TRACING = ("survey", "choose", "trace", "ablate")


def do_unit(workshop: Workshop, name: str, number: int, advance: Advance) -> None:
    """Under a lock, since a worker that was taken for dead may still be at it."""
    stage, plan = STAGES[name], workshop.plan
    unit = list(stage.sizes(workshop))[number]
    with FileLock(plan.work / "locks" / f"{name}.{number}"):
        if not stage.product(plan, unit).exists():
            stage.work(workshop, unit, advance)
