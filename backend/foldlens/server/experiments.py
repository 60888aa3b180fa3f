"""Routes for experiments on one protein."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from foldlens.analysis import requests
from foldlens.analysis.records import Inspection
from foldlens.atlas.atlas import Atlas
from foldlens.circuits.records import EdgeTest, Explanation, Scaling
from foldlens.errors import Refusal
from foldlens.mutations.records import Change
from foldlens.proteins.inputs import read_contents
from foldlens.proteins.sequences import Protein
from foldlens.records import Body, Text
from foldlens.server.jobs import Accepted, Intake, JobState, report_on
from foldlens.taps import Place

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
            return atlas.proteins.as_input(self.protein)
        if self.protein is not None or self.input is None:
            raise Refusal("Give either protein or input.")
        reading = read_contents(self.input, chain=self.chain, force_protein=self.force_protein)
        return reading.only(atlas.model.name, atlas.model.max_length)


class ExplanationRequest(OnProtein):
    feature: Text
    site: Place | None = None


class AblationRequest(OnProtein):
    """With no protein, up to three of the atlas's are used."""

    source: Text
    target: Text


class SteeringRequest(OnProtein):
    scalings: Annotated[list[Scaling], Field(max_length=1000)]


class InspectionRequest(OnProtein):
    features: Annotated[tuple[Text, ...], Field(max_length=4)] = ()
    site: Place | None = None
    depth: bool = False


def _stored(protein: Protein) -> dict[str, Any]:
    return {"id": protein.id, "sequence": protein.sequence, "name": protein.name, "notes": protein.notes}


def _on_one(desk: Intake, task: str, request: OnProtein, protein: Protein) -> Accepted:
    asked = request.model_dump(exclude=set(OnProtein.model_fields))
    return desk.accept(task, {"protein": _stored(protein), **asked}, public=request.input is None)


@router.post("/inspections", status_code=202)
def inspect(request: InspectionRequest, desk: Intake) -> Accepted:
    protein = request.chosen(desk.atlas)
    requests.check_inspection(desk.atlas, request.features, request.site, protein)
    return _on_one(desk, "inspect", request, protein)


@router.post("/explanations", status_code=202)
def explain(request: ExplanationRequest, desk: Intake) -> Accepted:
    protein = request.chosen(desk.atlas)
    requests.earlier_taps(desk.atlas, request.feature)
    requests.check_place(request.feature, request.site, protein)
    return _on_one(desk, "explain", request, protein)


@router.post("/steerings", status_code=202)
def steer(request: SteeringRequest, desk: Intake) -> Accepted:
    protein = request.chosen(desk.atlas)
    requests.check_scalings(desk.atlas, request.scalings, protein)
    return _on_one(desk, "steer", request, protein)


@router.post("/ablations", status_code=202)
def ablate(request: AblationRequest, desk: Intake) -> Accepted:
    atlas = desk.atlas
    source = request.source
    target = request.target
    requests.check_edge(atlas, source, target)
    named = request.protein is not None or request.input is not None
    proteins = [request.chosen(atlas)] if named else requests.proteins_for_edge(atlas, source, target)
    arguments = {"proteins": list(map(_stored, proteins)), "source": source, "target": target}
    public = request.input is None
    # A test on someone's own sequence is theirs alone, and is not listed with the edge.
    return desk.accept("ablate", arguments, subject=f"{source} {target}" if public else None, public=public)


report_on(router, "/inspections", "inspect", JobState[Inspection])
report_on(router, "/explanations", "explain", JobState[Explanation])
report_on(router, "/steerings", "steer", JobState[Change])
report_on(router, "/ablations", "ablate", JobState[EdgeTest])
