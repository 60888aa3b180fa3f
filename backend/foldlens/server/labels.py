"""Routes for labels, concepts and detectors."""

from fastapi import APIRouter, Response

from foldlens.atlas.export import Format, Table, export_table
from foldlens.features.label_records import Concept, Edit
from foldlens.provenance import ModelInfo
from foldlens.records import Body, Page
from foldlens.server.context import ChosenAtlas, LabelEdits
from foldlens.server.guards import MAY_WRITE
from foldlens.sites.records import Detectors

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
def list_edits(atlas: ChosenAtlas, edits: LabelEdits, feature: str) -> EditPage:
    history = edits.history(atlas.features.dictionary_of(feature), feature)
    return EditPage(items=history, total=len(history), model=atlas.model)


@router.post("/features/{feature}/edits", status_code=201, dependencies=MAY_WRITE)
def add_edit(atlas: ChosenAtlas, edits: LabelEdits, feature: str, edit: NewEdit) -> EditPage:
    edits.add(atlas.features.dictionary_of(feature), feature, edit.label, edit.author)
    return list_edits(atlas, edits, feature)


@router.get("/concepts")
def list_concepts(atlas: ChosenAtlas) -> ConceptPage:
    concepts = list(atlas.features.concepts)
    return ConceptPage(items=concepts, total=len(concepts), model=atlas.model)


@router.get("/detectors")
def list_detectors(atlas: ChosenAtlas) -> DetectorsReply:
    return DetectorsReply(**dict(atlas.sites.detectors), model=atlas.model)


@router.get("/export/{table}.{kind}", response_class=Response)
def export(atlas: ChosenAtlas, table: Table, kind: Format) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{table}.{kind}"'}
    return Response(export_table(atlas, table, kind), media_type=_MEDIA_TYPES[kind], headers=headers)
