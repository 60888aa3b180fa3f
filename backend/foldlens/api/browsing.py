"""Routes that read an atlas."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from foldlens.api.context import Atlases, ChosenAtlas
from foldlens.api.guards import SETS_COOKIE
from foldlens.atlas.manifest import Manifest
from foldlens.atlas.searching import Search, Sort
from foldlens.results.annotation import FoldedProtein, Neighbour, ProteinEntry, RankedFeature
from foldlens.results.circuit import Edge
from foldlens.results.features import Feature, FeatureDetail, FeatureMap, Page
from foldlens.results.highlights import Highlights
from foldlens.results.provenance import ModelInfo, Record
from foldlens.results.studies import Study

MAX_PAGE = 1000

router = APIRouter(prefix="/api")

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Words = Annotated[str, Query(max_length=200)]


class AtlasEntry(Record):
    name: str
    key: str
    manifest: Manifest


class FeaturePage(Page[Feature]):
    model: ModelInfo


class EdgePage(Page[Edge]):
    model: ModelInfo


class NeighbourPage(Page[Neighbour]):
    model: ModelInfo


class ProteinPage(Page[ProteinEntry]):
    model: ModelInfo


class StoredPage(Page[RankedFeature]):
    model: ModelInfo


class StudyPage(Page[Study]):
    model: ModelInfo


class HighlightsReply(Highlights):
    model: ModelInfo


class MapReply(FeatureMap):
    model: ModelInfo


class SearchReply(Record):
    features: Page[Feature]
    proteins: Page[ProteinEntry]
    model: ModelInfo


class Listing(Search):
    sort: Sort | None = None
    offset: Offset = 0
    limit: Limit = 50


class FeatureReply(FeatureDetail):
    model: ModelInfo


class ProteinReply(FoldedProtein):
    model: ModelInfo


@router.get("/atlases", dependencies=SETS_COOKIE)
async def list_atlases(atlases: Atlases) -> Page[AtlasEntry]:
    items = [AtlasEntry(name=name, key=atlas.manifest.key, manifest=atlas.manifest) for name, atlas in atlases.items()]
    return Page[AtlasEntry](items=items, total=len(items))


@router.get("/highlights")
def get_highlights(atlas: ChosenAtlas) -> HighlightsReply:
    return HighlightsReply(**dict(atlas.highlights()), model=atlas.model)


@router.get("/studies")
def list_studies(atlas: ChosenAtlas) -> StudyPage:
    found = atlas.studies()
    return StudyPage(items=found, total=len(found), model=atlas.model)


@router.get("/search")
def search(atlas: ChosenAtlas, q: Words, limit: Limit = 8) -> SearchReply:
    return SearchReply(
        features=atlas.features(q, limit=limit), proteins=atlas.proteins(q, limit=limit), model=atlas.model
    )


@router.get("/features")
def list_features(atlas: ChosenAtlas, listing: Annotated[Listing, Query()]) -> FeaturePage:
    found = atlas.features(listing.q, **listing.model_dump(exclude={"q"}))
    return FeaturePage(**dict(found), model=atlas.model)


@router.get("/map")
def get_map(atlas: ChosenAtlas, search: Annotated[Search, Query()]) -> MapReply:
    return MapReply(**dict(atlas.feature_map(search)), model=atlas.model)


@router.get("/features/{feature}")
def get_feature(atlas: ChosenAtlas, feature: str) -> FeatureReply:
    return FeatureReply(**dict(atlas.feature(feature)), model=atlas.model)


@router.get("/features/{feature}/edges")
def list_edges(
    atlas: ChosenAtlas, feature: str, direction: Literal["in", "out"] | None = None, limit: Limit = 200
) -> EdgePage:
    return EdgePage(**dict(atlas.edges(feature, direction, limit)), model=atlas.model)


@router.get("/proteins")
def list_proteins(atlas: ChosenAtlas, q: Words = "", offset: Offset = 0, limit: Limit = 50) -> ProteinPage:
    return ProteinPage(**dict(atlas.proteins(q, offset, limit)), model=atlas.model)


@router.get("/proteins/{protein}/features")
def list_stored_features(atlas: ChosenAtlas, protein: str) -> StoredPage:
    """Those that have it among their strongest examples. A submission ranks them all."""
    found = atlas.features_of(protein)
    return StoredPage(items=found, total=len(found), model=atlas.model)


@router.get("/proteins/{protein}")
def get_protein(atlas: ChosenAtlas, protein: str) -> ProteinReply:
    return ProteinReply(**dict(atlas.protein(protein)), model=atlas.model)


@router.get("/proteins/{protein}/similar")
def list_similar(atlas: ChosenAtlas, protein: str, limit: Limit = 10) -> NeighbourPage:
    similar = atlas.similar(protein, limit)
    return NeighbourPage(items=similar, total=len(similar), model=atlas.model)
