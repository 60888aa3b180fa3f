"""What a worker can be asked to do, by name."""

from collections.abc import Callable
from typing import Any

from foldlens.annotation.opening import OpenAtlas
from foldlens.proteins.reading import read_contents

Report = Callable[[str, float], None]
"""Takes the stage, in words, and the share of the job that is done."""


def annotate(atlas: OpenAtlas, arguments: dict[str, Any], report: Report) -> dict[str, Any]:
    reading = read_contents(**arguments)
    report("Loading the model", 0)
    annotator = atlas.annotator
    report("Folding", 0)
    return annotator.annotate(reading, lambda share: report("Folding", share)).model_dump(mode="json")


TASKS = {"annotate": annotate}
