"""Routes for the circuit, and for experiments on one protein."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from foldlens.api.browsing import EdgePage, Limit
from foldlens.api.context import ChosenAtlas, Queue
from foldlens.api.jobs import Accepted, JobState, accept
from foldlens.atlas import requests
from foldlens.atlas.reader import Atlas
from foldlens.errors import Refusal
from foldlens.proteins.reading import read_contents
from foldlens.proteins.sequences import Protein
from foldlens.proteins.uploads import Body, Text
from foldlens.results.circuit import Change, Edge, EdgeTest, Explanation, Flow, Node, Route, Verdict
from foldlens.results.provenance import ModelInfo
from foldlens.results.taps import Tap

router = APIRouter(prefix="/api")


class OnProtein(Body):
    protein: Text | None = None
    """One of the atlas's, by id."""
    input: Text | None = None
    """Or one sequence, or the contents of a file that holds one."""
    chain: Text | None = None
    force_protein: bool = False

    def chosen(self, atlas: Atlas) -> Protein:
        if self.protein is not None and self.input is None:
            return requests.indexed_protein(atlas, self.protein)
        if self.protein is not None or self.input is None:
            raise Refusal("Give either protein or input.")
        reading = read_contents(self.input, chain=self.chain, force_protein=self.force_protein)
        return reading.only(atlas.model.name, atlas.model.max_length)


class ExplanationRequest(OnProtein):
    feature: Text
    site: requests.Place | None = None


class AblationRequest(OnProtein):
    """With no protein, up to three of the atlas's are used."""

    source: Text
    target: Text


class SteeringRequest(OnProtein):
    scalings: Annotated[list[requests.Scaling], Field(max_length=1000)]


class EdgeReply(Edge):
    model: ModelInfo
    tests: list[EdgeTest]
    """Those that were asked for on the atlas's own proteins."""


class FlowReply(Flow):
    model: ModelInfo


def stored(protein: Protein) -> dict[str, Any]:
    return {"id": protein.id, "sequence": protein.sequence, "name": protein.name, "notes": protein.notes}


@router.get("/flow")
def get_flow(
    atlas: ChosenAtlas,
    route: Route | None = None,
    verdict: Verdict | None = None,
    min_weight: Annotated[float, Query(ge=0)] = 0,
) -> FlowReply:
    return FlowReply(**dict(atlas.flow(route, verdict, min_weight)), model=atlas.model)


def _node(text: str) -> Node:
    tap, _, concept = text.partition(":")
    return Node(**Tap.parse(tap)._asdict(), concept=concept)


@router.get("/edges")
def list_link_edges(
    atlas: ChosenAtlas, source: str, target: str, verdict: Verdict | None = None, limit: Limit = 200
) -> EdgePage:
    """Each end is a tap and a concept, as in `pair.4:helix, contact`."""
    return EdgePage(**dict(atlas.edges_between(_node(source), _node(target), verdict, limit)), model=atlas.model)


@router.get("/edges/{source}/{target}")
def get_edge(atlas: ChosenAtlas, jobs: Queue, source: str, target: str) -> EdgeReply:
    tests = [EdgeTest(**result) for result in jobs.results_on(atlas.manifest.key, f"{source} {target}")]
    return EdgeReply(**dict(atlas.edge(source, target)), model=atlas.model, tests=tests)


@router.post("/explanations", status_code=202)
def explain(request: ExplanationRequest, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    protein = request.chosen(atlas)
    requests.earlier_taps(atlas, request.feature)
    requests.check_place(request.feature, request.site, protein)
    return accept(
        jobs, atlas, "explain", {"protein": stored(protein), "feature": request.feature, "site": request.site}
    )


@router.get("/explanations/{job}")
def get_explanation(job: str, jobs: Queue) -> JobState[Explanation]:
    return JobState[Explanation].model_validate(jobs.get(job, "explain"), from_attributes=True)


@router.post("/ablations", status_code=202)
def ablate(request: AblationRequest, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    source, target = request.source, request.target
    requests.check_edge(atlas, source, target)
    named = request.protein is not None or request.input is not None
    proteins = [request.chosen(atlas)] if named else requests.proteins_for_edge(atlas, source, target)
    # A test on someone's own sequence is theirs alone, and is not listed with the edge.
    subject = f"{source} {target}" if request.input is None else None
    return accept(
        jobs, atlas, "ablate", {"proteins": list(map(stored, proteins)), "source": source, "target": target}, subject
    )


@router.get("/ablations/{job}")
def get_ablation(job: str, jobs: Queue) -> JobState[EdgeTest]:
    return JobState[EdgeTest].model_validate(jobs.get(job, "ablate"), from_attributes=True)


@router.post("/steerings", status_code=202)
def steer(request: SteeringRequest, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    protein = request.chosen(atlas)
    requests.check_scalings(atlas, request.scalings, protein)
    return accept(jobs, atlas, "steer", {"protein": stored(protein), **request.model_dump(include={"scalings"})})


@router.get("/steerings/{job}")
def get_steering(job: str, jobs: Queue) -> JobState[Change]:
    return JobState[Change].model_validate(jobs.get(job, "steer"), from_attributes=True)
