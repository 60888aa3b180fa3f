"""Routes for labels, concepts and detectors."""

from fastapi import APIRouter, Response

from foldlens.api.context import ChosenAtlas, ChosenEdits
from foldlens.api.guards import MAY_WRITE
from foldlens.atlas.export import Format, Table, export_table
from foldlens.proteins.uploads import Body
from foldlens.results.features import Page
from foldlens.results.labels import Concept, Edit
from foldlens.results.provenance import ModelInfo
from foldlens.results.sites import Detectors

router = APIRouter(prefix="/api")

_MEDIA_TYPES = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet"}


class NewEdit(Body):
    label: str | None
    """Null goes back to the atlas's own label."""
    author: str = ""


class EditPage(Page[Edit]):
    model: ModelInfo


class ConceptPage(Page[Concept]):
    model: ModelInfo


class DetectorsReply(Detectors):
    model: ModelInfo


@router.get("/features/{feature}/edits")
def list_edits(atlas: ChosenAtlas, edits: ChosenEdits, feature: str) -> EditPage:
    history = edits.history(feature)
    return EditPage(items=history, total=len(history), model=atlas.model)


@router.post("/features/{feature}/edits", status_code=201, dependencies=MAY_WRITE)
def add_edit(atlas: ChosenAtlas, edits: ChosenEdits, feature: str, edit: NewEdit) -> EditPage:
    edits.add(feature, edit.label, edit.author)
    return list_edits(atlas, edits, feature)


@router.get("/concepts")
def list_concepts(atlas: ChosenAtlas) -> ConceptPage:
    concepts = atlas.concepts()
    return ConceptPage(items=concepts, total=len(concepts), model=atlas.model)


@router.get("/detectors")
def list_detectors(atlas: ChosenAtlas) -> DetectorsReply:
    return DetectorsReply(**dict(atlas.detectors), model=atlas.model)


@router.get("/export/{table}.{kind}", response_class=Response)
def export(atlas: ChosenAtlas, table: Table, kind: Format) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{table}.{kind}"'}
    return Response(export_table(atlas, table, kind), media_type=_MEDIA_TYPES[kind], headers=headers)
