"""Routes for what the home page shows of an atlas."""

from fastapi import APIRouter

from foldlens.atlas.showcase.records import Gallery, Opening
from foldlens.provenance import ModelInfo
from foldlens.records import Record
from foldlens.server.dependencies import ChosenAtlas

router = APIRouter(prefix="/api")


class OpeningReply(Record):
    model: ModelInfo
    opening: Opening | None
    """Null if no feature fires in any of the atlas's proteins."""


class GalleryReply(Gallery):
    model: ModelInfo


@router.get("/opening")
def get_opening(atlas: ChosenAtlas) -> OpeningReply:
    return OpeningReply(model=atlas.model, opening=atlas.showcase.opening())


@router.get("/gallery")
def get_gallery(atlas: ChosenAtlas) -> GalleryReply:
    return GalleryReply(**dict(atlas.showcase.gallery()), model=atlas.model)
