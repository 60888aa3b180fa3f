"""The slow steps that many jobs begin with. Each reports its stage, which is also where a cancelled job stops."""

import threading
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING

from foldlens.atlas.atlas import Atlas
from foldlens.jobs.declaration import Report
from foldlens.proteins.inputs import Reading
from foldlens.proteins.sequences import Protein
from foldlens.proteins.uploads import Upload

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer

LOADING = "Loading the model"

_CHECK_SECONDS = 0.25


def read_upload(upload: Upload, report: Report, *, structures: bool) -> Reading:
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


def read_one(upload: Upload, atlas: Atlas, report: Report) -> Protein:
    """The upload's only protein, which the atlas's model must be able to fold."""
    return read_upload(upload, report, structures=False).only(atlas.model.name, atlas.model.max_length)


def load_model(analyzer: "Analyzer", report: Report, next_stage: str) -> None:
    report(LOADING, 0)
    _ = analyzer.encoder
    report(next_stage, 0)
