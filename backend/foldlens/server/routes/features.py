"""Routes for features: the listing, the map and one feature's page."""

from typing import Annotated

from fastapi import APIRouter, Query

from foldlens.features.records import ExampleTrace, Feature, FeatureDetail, FeatureMap
from foldlens.features.search import Search, Sort
from foldlens.provenance import ModelInfo
from foldlens.records import Page
from foldlens.server.dependencies import ChosenAtlas
from foldlens.server.parameters import Limit, Offset

router = APIRouter(prefix="/api")


class FeaturePage(Page[Feature]):
    model: ModelInfo


class MapReply(FeatureMap):
    model: ModelInfo


class Listing(Search):
    sort: Sort | None = None
    offset: Offset = 0
    limit: Limit = 50


class FeatureReply(FeatureDetail):
    model: ModelInfo


class TracePage(Page[ExampleTrace]):
    model: ModelInfo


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


@router.get("/features/{feature}/traces")
def list_traces(atlas: ChosenAtlas, feature: str) -> TracePage:
    """The backbones of its examples, to sketch them by."""
    traces = atlas.examples.traces(feature)
    return TracePage(items=traces, total=len(traces), model=atlas.model)
