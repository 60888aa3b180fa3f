"""Routes for people's edits of labels, and for concepts."""

from fastapi import APIRouter

from foldlens.features.label_records import Concept, Edit
from foldlens.provenance import ModelInfo
from foldlens.records import Body, Page
from foldlens.server.dependencies import ChosenAtlas, LabelEdits
from foldlens.server.guards import MAY_WRITE

router = APIRouter(prefix="/api")


class NewEdit(Body):
    label: str | None
    """Null goes back to the atlas's own label. A blank one is refused."""
    author: str = ""


class EditPage(Page[Edit]):
    model: ModelInfo


class ConceptPage(Page[Concept]):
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
