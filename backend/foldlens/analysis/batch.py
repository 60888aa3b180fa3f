"""Many results, one at a time: on disk as each finishes, and joined into one document without holding them all."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from foldlens.analysis.exports import WRITERS
from foldlens.analysis.records import Annotation
from foldlens.errors import Refusal
from foldlens.files import atomic, claim_folder, require_empty, write_text
from foldlens.proteins.inputs import Reading
from foldlens.proteins.sequences import Protein

Result = TypeVar("Result")
_WORK = ".foldlens-annotate"


def one_by_one(
    reading: Reading, annotate: Callable[[Protein], Result], on_progress: Callable[[float], None] = lambda _: None
) -> Iterator[Result]:
    """So a result never depends on what else was in the file. A protein that is refused joins `reading.refused`."""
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


def joined_json(results: Iterable[Annotation], refused: list[str]) -> Iterator[str]:
    """The pieces of the JSON of one `Annotation` that holds all their proteins. `refused` is read last."""
    started = False
    for result in results:
        head = result.model_dump_json(include={"provenance", "detectors"})[:-1] + ',"proteins":['
        yield ("," if started else head) + ",".join(protein.model_dump_json() for protein in result.proteins)
        started = True
    if started:
        yield f'],"refused":{json.dumps(refused, ensure_ascii=False)}}}\n'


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
