"""The route that gives an annotated protein as a file, for a viewer or a spreadsheet."""

from fastapi import APIRouter, Response

from foldlens.analysis.annotation_files import WRITERS
from foldlens.errors import NotFound
from foldlens.jobs.kinds import ANNOTATE
from foldlens.server.dependencies import JobQueue
from foldlens.server.routes.jobs import NO_STORE

router = APIRouter(prefix="/api")


@router.get("/submissions/{submission}/files/{name}", response_class=Response)
def download(submission: str, name: str, jobs: JobQueue) -> Response:
    """`name` is a protein's id, with the extension cif, tsv, gff3, mvsj, pml or cxc."""
    stem, _, extension = name.rpartition(".")
    stored = jobs.get(submission, ANNOTATE.task).result
    if stored and extension in WRITERS:
        annotation = ANNOTATE.result.model_validate_json(stored)
        for protein in annotation.proteins:
            if protein.id == stem:
                headers = {"Content-Disposition": f'attachment; filename="{name}"', **NO_STORE}
                return Response(WRITERS[extension](annotation, protein), media_type="text/plain", headers=headers)
    raise NotFound(f"This submission has no file {name}.")
