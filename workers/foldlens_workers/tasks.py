"""What a worker can be asked to do, by name."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from pydantic import BaseModel

from foldlens.circuits.records import Scaling
from foldlens.facade import AtlasFacade
from foldlens.proteins.inputs import Reading
from foldlens.proteins.sequences import Protein
from foldlens.proteins.uploads import Upload
from foldlens.provenance import SCORER_MAX_LENGTH

Report = Callable[[str, float], None]
"""Takes the stage, in words, and the share of the job that is done. It raises if the job has been cancelled."""
Arguments = dict[str, Any]

_CHECK_SECONDS = 0.25


def _read(upload: Upload, report: Report, *, structures: bool) -> Reading:
    """A download may hang, so it runs in a thread that a cancelled job leaves behind to time out."""
    reading: Future[Reading] = Future()

    def read() -> None:
        try:
            reading.set_result(upload.read(structures=structures))
        except BaseException as error:
            reading.set_exception(error)

    threading.Thread(target=read, daemon=True).start()
    while not wait([reading], _CHECK_SECONDS).done:
        report("Reading the input", 0)
    return reading.result()


def _load(atlas: AtlasFacade, report: Report, then: str) -> None:
    report("Loading the model", 0)
    _ = atlas.analyzer.encoder
    report(then, 0)


def annotate(atlas: AtlasFacade, arguments: Arguments, report: Report) -> BaseModel:
    reading = _read(Upload(**arguments), report, structures=True)
    _load(atlas, report, "Folding")
    return atlas.analyzer.annotate(reading, lambda share: report("Folding", share))


def inspect(atlas: AtlasFacade, arguments: Arguments, report: Report) -> BaseModel:
    _load(atlas, report, "Folding")
    protein = Protein(**arguments["protein"])
    return atlas.inspect(protein, arguments["features"], arguments["site"], depth=arguments["depth"])


def explain(atlas: AtlasFacade, arguments: Arguments, report: Report) -> BaseModel:
    _load(atlas, report, "Tracing")
    return atlas.explain(Protein(**arguments["protein"]), arguments["feature"], arguments["site"])


def ablate(atlas: AtlasFacade, arguments: Arguments, report: Report) -> BaseModel:
    _load(atlas, report, "Ablating")
    return atlas.ablate(arguments["source"], arguments["target"], *(Protein(**one) for one in arguments["proteins"]))


def steer(atlas: AtlasFacade, arguments: Arguments, report: Report) -> BaseModel:
    _load(atlas, report, "Folding")
    return atlas.steer(Protein(**arguments["protein"]), [Scaling(**one) for one in arguments["scalings"]])


def mutations(atlas: AtlasFacade, arguments: Arguments, report: Report) -> BaseModel:
    protein = _read(Upload(**arguments), report, structures=False).only(atlas.manifest.scorer, SCORER_MAX_LENGTH)
    report("Loading the model", 0)
    _ = atlas.analyzer.scorer
    report("Scoring", 0)
    return atlas.mutations(protein, on_progress=lambda share: report("Scoring", share))


def variants(atlas: AtlasFacade, arguments: Arguments, report: Report) -> BaseModel:
    upload = Upload(**{name: arguments[name] for name in Upload.model_fields})
    protein = _read(upload, report, structures=False).only(atlas.model.name, atlas.model.max_length)
    _load(atlas, report, "Folding")
    return atlas.variants(protein, arguments["variants"], on_progress=lambda share: report("Folding", share))


TASKS = {task.__name__: task for task in (annotate, inspect, explain, ablate, steer, mutations, variants)}
