"""Routes for the proteins that an atlas holds."""

from fastapi import APIRouter

from foldlens.atlas.records import Neighbour, ProteinEntry
from foldlens.features.records import RankedFeature
from foldlens.proteins.records import FoldedProtein
from foldlens.provenance import ModelInfo
from foldlens.records import Page
from foldlens.server.dependencies import ChosenAtlas
from foldlens.server.parameters import MAX_PAGE, Limit, Offset, Words

router = APIRouter(prefix="/api")


class NeighbourPage(Page[Neighbour]):
    model: ModelInfo


class ProteinPage(Page[ProteinEntry]):
    model: ModelInfo


class StoredPage(Page[RankedFeature]):
    model: ModelInfo


class ProteinReply(FoldedProtein):
    model: ModelInfo


@router.get("/proteins")
def list_proteins(atlas: ChosenAtlas, q: Words = "", offset: Offset = 0, limit: Limit = 50) -> ProteinPage:
    return ProteinPage(**dict(atlas.proteins.search(q, offset, limit)), model=atlas.model)


@router.get("/proteins/{protein}/features")
def list_stored_features(atlas: ChosenAtlas, protein: str, offset: Offset = 0, limit: Limit = MAX_PAGE) -> StoredPage:
    """Those that have it among their strongest examples, from each tap in turn. A submission ranks them all."""
    found = atlas.examples.of_protein(protein, offset, limit)
    return StoredPage(items=found, total=atlas.examples.count_of_protein(protein), model=atlas.model)


@router.get("/proteins/{protein}")
def get_protein(atlas: ChosenAtlas, protein: str) -> ProteinReply:
    return ProteinReply(**dict(atlas.proteins.folded(protein)), model=atlas.model)


@router.get("/proteins/{protein}/similar")
def list_similar(atlas: ChosenAtlas, protein: str, limit: Limit = 10) -> NeighbourPage:
    similar = atlas.proteins.similar(protein, limit)
    return NeighbourPage(items=similar, total=len(similar), model=atlas.model)
