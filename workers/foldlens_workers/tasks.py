"""What a worker can be asked to do, by name."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from foldlens.annotation.opening import OpenAtlas
from foldlens.atlas.requests import Scaling
from foldlens.proteins.reading import read_contents
from foldlens.proteins.sequences import Protein

Report = Callable[[str, float], None]
"""Takes the stage, in words, and the share of the job that is done. It raises if the job has been cancelled."""
Arguments = dict[str, Any]


def _load(atlas: OpenAtlas, report: Report, then: str) -> None:
    report("Loading the model", 0)
    _ = atlas.annotator
    report(then, 0)


def annotate(atlas: OpenAtlas, arguments: Arguments, report: Report) -> BaseModel:
    reading = read_contents(arguments["input"], chain=arguments["chain"], force_protein=arguments["force_protein"])
    _load(atlas, report, "Folding")
    return atlas.annotator.annotate(reading, lambda share: report("Folding", share))


def explain(atlas: OpenAtlas, arguments: Arguments, report: Report) -> BaseModel:
    _load(atlas, report, "Tracing")
    return atlas.explain(Protein(**arguments["protein"]), arguments["feature"], arguments["site"])


def ablate(atlas: OpenAtlas, arguments: Arguments, report: Report) -> BaseModel:
    _load(atlas, report, "Ablating")
    return atlas.ablate(arguments["source"], arguments["target"], *(Protein(**one) for one in arguments["proteins"]))


def steer(atlas: OpenAtlas, arguments: Arguments, report: Report) -> BaseModel:
    _load(atlas, report, "Folding")
    return atlas.steer(Protein(**arguments["protein"]), [Scaling(**one) for one in arguments["scalings"]])


TASKS = {task.__name__: task for task in (annotate, explain, ablate, steer)}
