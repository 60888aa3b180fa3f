"""The route for an atlas's detectors of sites."""

from fastapi import APIRouter

from foldlens.provenance import ModelInfo
from foldlens.server.dependencies import ChosenAtlas
from foldlens.sites.records import Detectors

router = APIRouter(prefix="/api")


class DetectorsReply(Detectors):
    model: ModelInfo


@router.get("/detectors")
def list_detectors(atlas: ChosenAtlas) -> DetectorsReply:
    return DetectorsReply(**dict(atlas.sites.detectors), model=atlas.model)
