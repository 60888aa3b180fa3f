"""A submission's files: an annotated protein for a viewer or a spreadsheet, and an input that gave no result."""

from fastapi import APIRouter, Response

from foldlens.analysis.annotation_files import WRITERS
from foldlens.analysis.records import AnnotatedProtein, Annotation
from foldlens.errors import NotFound
from foldlens.jobs.kinds import ANNOTATE
from foldlens.jobs.queue import STOPPED
from foldlens.proteins.uploads import Upload
from foldlens.server.dependencies import JobQueue
from foldlens.server.routes.jobs import NO_STORE

router = APIRouter(prefix="/api")


def _alone_as_json(annotation: Annotation, protein: AnnotatedProtein) -> str:
    """The result, with nothing of the batch's other records."""
    return annotation.model_copy(update={"proteins": [protein], "refused": []}).model_dump_json()


_WRITERS = {**WRITERS, "json": _alone_as_json}


@router.get("/submissions/{submission}/files/{name}", response_class=Response)
def download(submission: str, name: str, jobs: JobQueue) -> Response:
    """`name` is a protein's id, with the extension cif, tsv, gff3, mvsj, pml, cxc or json."""
    stem, _, extension = name.rpartition(".")
    stored = jobs.get(submission, ANNOTATE.task).result
    if stored and extension in _WRITERS:
        annotation = ANNOTATE.result.model_validate_json(stored)
        for protein in annotation.proteins:
            if protein.id == stem:
                headers = {"Content-Disposition": f'attachment; filename="{name}"', **NO_STORE}
                return Response(_WRITERS[extension](annotation, protein), media_type="text/plain", headers=headers)
    raise NotFound(f"This submission has no file {name}.")


@router.get("/submissions/{submission}/input")
def get_input(submission: str, jobs: JobQueue, response: Response) -> Upload:
    """What a cancelled or failed submission was sent, so that it can be changed and sent again."""
    # The address of a result is for sharing, and its input may hold more than the result shows, such as other chains.
    if jobs.get(submission, ANNOTATE.task).status not in STOPPED:
        raise NotFound("Only a cancelled or failed submission gives back its input.")
    response.headers.update(NO_STORE)
    return Upload.model_validate(jobs.arguments(submission))
