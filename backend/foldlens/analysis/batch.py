"""Many results, one at a time: on disk as each finishes, and joined into one document without holding them all."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

from pydantic_core import to_json

from foldlens.analysis.annotation_files import WRITERS
from foldlens.analysis.records import Annotation
from foldlens.analysis.request_checks import OnProgress, ignore_progress
from foldlens.errors import Refusal
from foldlens.files import atomic, claim_folder, require_empty, write_text
from foldlens.proteins.inputs import Reading
from foldlens.proteins.sequences import Protein

Result = TypeVar("Result")
_WORK = ".foldlens-annotate"


def one_by_one(
    reading: Reading, annotate: Callable[[Protein], Result], on_progress: OnProgress = ignore_progress
) -> Iterator[Result]:
    """Each protein is done alone, so its result never depends on the others. One that fails joins `reading.refused`."""
    work = sum(len(protein.sequence) ** 2 for protein in reading.proteins)
    done = 0
    any_result = False
    for protein in reading.proteins:
        try:
            yield annotate(protein)
            any_result = True
        except Refusal as refusal:
            reading.refused.append(f"{protein.id}: {refusal}")
        done += len(protein.sequence) ** 2
        on_progress(done / work)
    if not any_result:
        raise Refusal("\n".join(reading.refused))


def _json(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def _json_array(items: Iterable[object]) -> Iterator[str]:
    yield "["
    for number, item in enumerate(items):
        if number:
            yield ","
        yield _json(item)
    yield "]"


def joined_json(results: Iterable[Annotation], refused: list[str]) -> Iterator[str]:
    """Write out, piece by piece, the JSON of one `Annotation` that holds all their proteins.

    Its other fields are the first result's. `refused` may grow while `results` is read, since it follows the proteins.
    """
    results = iter(results)
    first = next(results, None)
    if first is None:
        return
    yield "{"
    for number, name in enumerate(Annotation.model_fields):
        if number:
            yield ","
        yield f"{_json(name)}:"
        if name == "proteins":
            yield from _json_array(protein for result in chain([first], results) for protein in result.proteins)
        elif name == "refused":
            yield json.dumps(refused, ensure_ascii=False)
        else:
            yield _json(getattr(first, name))
    yield "}\n"


class Batch:
    """An output folder. Until it is finished it keeps what a repeated command needs to go on."""

    def __init__(self, folder: Path, settings: dict[str, object]) -> None:
        self._folder = folder
        self._work = folder / _WORK
        self.check(folder)
        claim_folder(self._work, settings)
        self._done: list[Path] = []

    @staticmethod
    def check(folder: Path) -> None:
        if not (folder / _WORK).is_dir():
            require_empty(folder)

    def result(self, protein: Protein, annotate: Callable[[Protein], Annotation]) -> Annotation:
        path = self._work / "done" / f"{protein.id}.json"
        if path.exists():
            result = Annotation.model_validate_json(path.read_bytes())
        else:
            result = annotate(protein)
            for extension, write in WRITERS.items():
                write_text(self._folder / f"{protein.id}.{extension}", write(result, result.proteins[0]))
            write_text(path, result.model_dump_json())
        self._done.append(path)
        return result

    def finish(self, refused: list[str]) -> None:
        results = (Annotation.model_validate_json(path.read_bytes()) for path in self._done)
        with atomic(self._folder / "annotation.json") as partial, partial.open("w", encoding="utf-8") as file:
            file.writelines(joined_json(results, refused))
        shutil.rmtree(self._work)
