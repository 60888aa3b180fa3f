"""Routes for an atlas's detectors of sites, and for what they found on its own proteins."""

from fastapi import APIRouter, Response

from foldlens.analysis.annotation_files import WRITERS, stored_annotation
from foldlens.atlas.records import Findings
from foldlens.errors import NotFound
from foldlens.provenance import ModelInfo
from foldlens.records import Record
from foldlens.server.dependencies import ChosenAtlas
from foldlens.sites.records import Coverage, Detectors

router = APIRouter(prefix="/api")


class DetectorsReply(Detectors):
    model: ModelInfo


class FindingsReply(Record):
    model: ModelInfo
    findings: Findings | None
    """Null if the atlas has not stored them. A submission of the protein gives the same."""
    detectors: list[Coverage]


@router.get("/proteins/{protein}/findings")
def get_findings(atlas: ChosenAtlas, protein: str) -> FindingsReply:
    return FindingsReply(model=atlas.model, findings=atlas.findings.of(protein), detectors=atlas.sites.coverage)


@router.get("/proteins/{protein}/files/{extension}", response_class=Response)
def download_findings(atlas: ChosenAtlas, protein: str, extension: str) -> Response:
    """The same files as a submission's: cif, tsv, gff3, mvsj, pml or cxc."""
    if extension not in WRITERS:
        raise NotFound(f"There is no file of the kind {extension}. The kinds are {', '.join(WRITERS)}.")
    annotation = stored_annotation(atlas, protein)
    (annotated,) = annotation.proteins
    headers = {"Content-Disposition": f'attachment; filename="{annotated.id}.{extension}"'}
    return Response(WRITERS[extension](annotation, annotated), media_type="text/plain", headers=headers)


@router.get("/detectors")
def list_detectors(atlas: ChosenAtlas) -> DetectorsReply:
    return DetectorsReply(**dict(atlas.sites.detectors), model=atlas.model)
