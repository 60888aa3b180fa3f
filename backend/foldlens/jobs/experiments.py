"""What every experiment on one protein shares: how the protein is named, stored and handed to the experiment."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pydantic import create_model

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.tables import Queue
from foldlens.errors import Refusal
from foldlens.jobs.declaration import Checked, JobKind, Report, Result
from foldlens.jobs.preparation import load_model, read_one
from foldlens.proteins.sequences import Protein
from foldlens.proteins.uploads import Upload
from foldlens.records import Body, Text

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer


class StoredProtein(Body):
    """As much of a protein as an experiment needs."""

    id: str
    sequence: str
    name: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, protein: Protein) -> Self:
        return cls.model_validate(protein, from_attributes=True)

    def as_protein(self) -> Protein:
        return Protein(self.id, self.sequence, self.name, self.notes)


JobProtein = StoredProtein | Upload
"""An identifier is stored as an `Upload`, for the worker to look up, since the server never waits for a download."""


def resolve(stored: JobProtein, atlas: Atlas, report: Report) -> Protein:
    return stored.as_protein() if isinstance(stored, StoredProtein) else read_one(stored, atlas, report)


class OnProtein(Body):
    protein: Text | None = None
    """One of the atlas's, by id."""
    input: Text | None = None
    """Or one sequence, or the contents of a file that holds one."""
    chain: Text | None = None
    force_protein: bool = False

    def chosen(self, atlas: Atlas) -> JobProtein:
        if self.protein is not None and self.input is None:
            return StoredProtein.of(atlas.proteins.as_input(self.protein))
        if self.protein is not None or self.input is None:
            raise Refusal("Give either protein or input.")
        upload = Upload(input=self.input, chain=self.chain, force_protein=self.force_protein)
        if (reading := upload.preview(None)) is None:
            return upload
        return StoredProtein.of(reading.only(atlas.model.name, atlas.model.max_length))


Request = TypeVar("Request", bound=OnProtein)


def experiment(
    *,
    route: str,
    task: str,
    request: type[Request],
    result: type[Result],
    stage: str,
    check: Callable[[Atlas, Protein, Request], None],
    run: Callable[["Analyzer", Protein, Request], Result],
    queue: Queue = "submissions",
    kept_seconds: float | None = None,
) -> JobKind[Request, Any, Result]:
    """Declare a kind of job whose `check` and `run` are given the protein. `stage` is shown while `run` works."""
    # What is stored is the request, with the protein itself in place of the fields that named it.
    arguments = create_model(f"Stored{request.__name__}", __base__=request, protein=(JobProtein, ...))

    def check_request(atlas: Atlas, asked: Request) -> Checked[Any]:
        protein = asked.chosen(atlas)
        if isinstance(protein, StoredProtein):
            check(atlas, protein.as_protein(), asked)
        own_fields = asked.model_dump(exclude=set(OnProtein.model_fields))
        stored = arguments.model_validate({"protein": protein, **own_fields})
        return Checked(stored, reusable=isinstance(protein, StoredProtein), public=asked.input is None)

    def run_stored(analyzer: "Analyzer", stored: Any, report: Report) -> Result:
        protein = resolve(stored.protein, analyzer.atlas, report)
        check(analyzer.atlas, protein, stored)  # The server could not check a protein that was still to be looked up.
        load_model(analyzer, report, stage)
        return run(analyzer, protein, stored)

    return JobKind(
        route=route,
        task=task,
        request=request,
        arguments=arguments,
        result=result,
        check=check_request,
        run=run_stored,
        queue=queue,
        kept_seconds=kept_seconds,
    )
