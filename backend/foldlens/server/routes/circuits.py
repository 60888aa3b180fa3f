"""Routes for the circuit, and for saved views of it."""

from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.atlas_lineage import KnownKeys
from foldlens.catalog.views import Views
from foldlens.circuits.records import ConceptFeatures, Edge, EdgeTest, Flow, Graph, Node, Route, Verdict
from foldlens.circuits.view_records import MAX_NODES, Arrangement, SavedView, WhyArrangement
from foldlens.errors import Refusal
from foldlens.jobs.kinds import edge_subject
from foldlens.provenance import ModelInfo
from foldlens.records import Body, Page
from foldlens.server.dependencies import ChosenAtlas, JobQueue
from foldlens.server.guards import MAY_WRITE
from foldlens.server.parameters import Limit, Offset
from foldlens.taps import Tap, parse_feature

router = APIRouter(prefix="/api")


class EdgePage(Page[Edge]):
    model: ModelInfo


class EdgeReply(Edge):
    model: ModelInfo
    tests: list[EdgeTest]
    """Those that were asked for on the atlas's own proteins."""


class FlowReply(Flow):
    model: ModelInfo


class GraphReply(Graph):
    model: ModelInfo


class ConceptReply(ConceptFeatures):
    model: ModelInfo


class ViewPage(Page[SavedView]):
    model: ModelInfo


class NewView(Body):
    name: str
    arrangement: WhyArrangement | Arrangement


Weight = Annotated[float, Query(ge=0, allow_inf_nan=False)]


@lru_cache(16)
def _flow(atlas: Atlas, route: Route | None, verdict: Verdict | None, min_weight: float) -> bytes:
    """The reply is cached: it is a sum over every edge, and nothing that people edit can change it."""
    flow = atlas.circuits.flow(route, verdict, min_weight)
    return FlowReply(**dict(flow), model=atlas.model).model_dump_json().encode()


@router.get("/flow", response_model=FlowReply)
def get_flow(
    atlas: ChosenAtlas,
    route: Route | None = None,
    verdict: Verdict | None = None,
    min_weight: Weight = 0,
) -> Response:
    return Response(_flow(atlas, route, verdict, min_weight), media_type="application/json")


def _node(text: str) -> Node:
    tap, _, concept = text.partition(":")
    return Node(**Tap.parse(tap)._asdict(), concept=concept)


@router.get("/flow/concept")
def get_concept(atlas: ChosenAtlas, node: str) -> ConceptReply:
    """`node` is a tap and a concept, as in `pair.4:Contacts`."""
    return ConceptReply(**dict(atlas.circuits.concept(_node(node))), model=atlas.model)


@router.get("/features/{feature}/edges")
def list_edges(
    atlas: ChosenAtlas, feature: str, direction: Literal["in", "out"] | None = None, limit: Limit = 200
) -> EdgePage:
    return EdgePage(**dict(atlas.circuits.edges(feature, direction, limit)), model=atlas.model)


@router.get("/edges")
def list_link_edges(
    atlas: ChosenAtlas,
    source: str,
    target: str,
    verdict: Verdict | None = None,
    min_weight: Weight = 0,
    offset: Offset = 0,
    limit: Limit = 200,
) -> EdgePage:
    """Each end is a tap and a concept, as in `pair.4:Contacts`."""
    found = atlas.circuits.edges_between(_node(source), _node(target), verdict, min_weight, limit, offset)
    return EdgePage(**dict(found), model=atlas.model)


@router.get("/edges/{source}/{target}")
def get_edge(atlas: ChosenAtlas, jobs: JobQueue, source: str, target: str) -> EdgeReply:
    edge = atlas.circuits.edge(source, target)
    taps = [str(parse_feature(end)[0]) for end in (source, target)]
    keys = KnownKeys(jobs.engine, atlas.manifest).agreeing(taps)
    tests = list(map(EdgeTest.model_validate_json, jobs.results_on(keys, edge_subject(source, target))))
    return EdgeReply(**dict(edge), model=atlas.model, tests=tests)


@router.get("/graph")
def get_graph(atlas: ChosenAtlas, nodes: str) -> GraphReply:
    """`nodes` is up to 400 features, with commas between. Up to 2,000 edges among them come too, by share."""
    if len(names := nodes.split(",")) > MAX_NODES:
        raise Refusal(f"A graph holds up to {MAX_NODES} features.")
    return GraphReply(**dict(atlas.circuits.graph(names)), model=atlas.model)


@router.get("/views")
def list_views(
    atlas: ChosenAtlas, jobs: JobQueue, offset: Offset = 0, limit: Limit = 50, submission: str | None = None
) -> ViewPage:
    """Views of a submission's attribution graphs are listed only with its id, and then no others are."""
    return ViewPage(**dict(Views(jobs.engine, atlas).newest(offset, limit, submission)), model=atlas.model)


@router.post("/views", status_code=201, dependencies=MAY_WRITE)
def save_view(atlas: ChosenAtlas, jobs: JobQueue, view: NewView) -> SavedView:
    return Views(jobs.engine, atlas).add(view.name, view.arrangement)


@router.delete("/views/{view}", status_code=204, dependencies=MAY_WRITE)
def remove_view(atlas: ChosenAtlas, jobs: JobQueue, view: str) -> None:
    Views(jobs.engine, atlas).remove(view)
