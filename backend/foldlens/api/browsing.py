"""Routes that read an atlas."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from foldlens.api.context import Atlases, ChosenAtlas
from foldlens.atlas.manifest import Manifest
from foldlens.results.annotation import FoldedProtein, Neighbour
from foldlens.results.circuit import Edge
from foldlens.results.features import Feature, FeatureDetail, Page
from foldlens.results.labels import Category
from foldlens.results.provenance import ModelInfo, Record
from foldlens.results.taps import Track

MAX_PAGE = 1000

router = APIRouter(prefix="/api")

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Count = Query(ge=0, lt=2**31)


class Health(Record):
    status: Literal["ok"]
    model: str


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


class FeatureReply(FeatureDetail):
    model: ModelInfo


class ProteinReply(FoldedProtein):
    model: ModelInfo


@router.get("/health")
async def health(atlas: ChosenAtlas) -> Health:
    return Health(status="ok", model=atlas.model.name)


@router.get("/atlases")
async def list_atlases(atlases: Atlases) -> Page[AtlasEntry]:
    items = [AtlasEntry(name=name, key=atlas.manifest.key, manifest=atlas.manifest) for name, atlas in atlases.items()]
    return Page[AtlasEntry](items=items, total=len(items))


@router.get("/features")
def list_features(
    atlas: ChosenAtlas,
    q: Annotated[str, Query(max_length=200)] = "",
    track: Track | None = None,
    block: Annotated[int | None, Count] = None,
    category: Category | None = None,
    concept: Annotated[str | None, Query(max_length=400)] = None,
    offset: Annotated[int, Count] = 0,
    limit: Limit = 50,
) -> FeaturePage:
    found = atlas.features(q, track, block, offset, limit, category=category, concept=concept)
    return FeaturePage(**dict(found), model=atlas.model)


@router.get("/features/{feature}")
def get_feature(atlas: ChosenAtlas, feature: str) -> FeatureReply:
    return FeatureReply(**dict(atlas.feature(feature)), model=atlas.model)


@router.get("/features/{feature}/edges")
def list_edges(
    atlas: ChosenAtlas, feature: str, direction: Literal["in", "out"] | None = None, limit: Limit = 200
) -> EdgePage:
    return EdgePage(**dict(atlas.edges(feature, direction, limit)), model=atlas.model)


@router.get("/proteins/{protein}")
def get_protein(atlas: ChosenAtlas, protein: str) -> ProteinReply:
    return ProteinReply(**dict(atlas.protein(protein)), model=atlas.model)


@router.get("/proteins/{protein}/similar")
def list_similar(atlas: ChosenAtlas, protein: str, limit: Limit = 10) -> NeighbourPage:
    similar = atlas.similar(protein, limit)
    return NeighbourPage(items=similar, total=len(similar), model=atlas.model)
