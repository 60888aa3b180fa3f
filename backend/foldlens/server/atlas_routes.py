"""Routes that read an atlas."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from foldlens.atlas.records import Highlights, Neighbour, ProteinEntry
from foldlens.atlas.study_records import Study
from foldlens.circuits.records import Edge
from foldlens.features.records import Feature, FeatureDetail, FeatureMap, RankedFeature
from foldlens.features.search import Search, Sort
from foldlens.proteins.records import FoldedProtein
from foldlens.provenance import ModelInfo
from foldlens.records import Page, Record
from foldlens.server.context import Atlases, ChosenAtlas
from foldlens.server.guards import SETS_COOKIE
from foldlens.storage.manifest import Manifest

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
    found = atlas.studies.all()
    return StudyPage(items=found, total=len(found), model=atlas.model)


@router.get("/search")
def search(atlas: ChosenAtlas, q: Words, limit: Limit = 8) -> SearchReply:
    return SearchReply(
        features=atlas.features.search(Search(q=q), limit=limit),
        proteins=atlas.proteins.search(q, limit=limit),
        model=atlas.model,
    )


@router.get("/features")
def list_features(atlas: ChosenAtlas, listing: Annotated[Listing, Query()]) -> FeaturePage:
    found = atlas.features.search(listing, listing.sort, listing.offset, listing.limit)
    return FeaturePage(**dict(found), model=atlas.model)


@router.get("/map")
def get_map(atlas: ChosenAtlas, search: Annotated[Search, Query()]) -> MapReply:
    return MapReply(**dict(atlas.features.map(search)), model=atlas.model)


@router.get("/features/{feature}")
def get_feature(atlas: ChosenAtlas, feature: str) -> FeatureReply:
    return FeatureReply(**dict(atlas.feature_detail(feature)), model=atlas.model)


@router.get("/features/{feature}/edges")
def list_edges(
    atlas: ChosenAtlas, feature: str, direction: Literal["in", "out"] | None = None, limit: Limit = 200
) -> EdgePage:
    return EdgePage(**dict(atlas.circuits.edges(feature, direction, limit)), model=atlas.model)


@router.get("/proteins")
def list_proteins(atlas: ChosenAtlas, q: Words = "", offset: Offset = 0, limit: Limit = 50) -> ProteinPage:
    return ProteinPage(**dict(atlas.proteins.search(q, offset, limit)), model=atlas.model)


@router.get("/proteins/{protein}/features")
def list_stored_features(atlas: ChosenAtlas, protein: str) -> StoredPage:
    """Those that have it among their strongest examples. A submission ranks them all."""
    found = atlas.examples.of_protein(protein)
    return StoredPage(items=found, total=len(found), model=atlas.model)


@router.get("/proteins/{protein}")
def get_protein(atlas: ChosenAtlas, protein: str) -> ProteinReply:
    return ProteinReply(**dict(atlas.proteins.folded(protein)), model=atlas.model)


@router.get("/proteins/{protein}/similar")
def list_similar(atlas: ChosenAtlas, protein: str, limit: Limit = 10) -> NeighbourPage:
    similar = atlas.proteins.similar(protein, limit)
    return NeighbourPage(items=similar, total=len(similar), model=atlas.model)
