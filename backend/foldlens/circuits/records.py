"""Edges, the experiments that test them, and their sums by concept."""

from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from foldlens.features.records import Feature
from foldlens.proteins.records import Activations
from foldlens.provenance import Provenance
from foldlens.records import Body, Record
from foldlens.taps import Place

Verdict = Literal["supported", "unsupported", "no claim"]
Route = Literal["single to single", "single to pair", "pair to single", "pair to pair"]

TRACED_LENGTHS = (40, 52)
"""Of the proteins that edges are traced on: long enough to fold. Attribution costs the square of the length."""


class Ablation(Record):
    """What the target's summed pre-activation loses when a write is taken out of the source's sites."""

    effect: float
    """The source feature's own write."""
    random: float
    """A random write of the same norm."""
    matched: float | None
    """One that also has the same cosine to the target's encoder row. It is defined within a track only."""
    shift: float
    random_shift: float
    matched_shift: float | None
    """For each write, the distogram's mean L1 change, over pairs."""


class Case(Ablation):
    protein: str


def mean_ablation(cases: Sequence[Ablation]) -> Ablation:
    """The mean over cases. A control's sign is a matter of chance, so its absolute value is averaged."""
    columns = {name: [getattr(case, name) for case in cases] for name in Ablation.model_fields}
    means = {
        name: None if None in values else fmean(values if name == "effect" else map(abs, values))
        for name, values in columns.items()
    }
    return Ablation.model_validate(means)


class Edge(Record):
    source: str
    target: str
    weight: float
    """Attribution to the target's summed pre-activation, for an average one of the proteins that were surveyed."""
    share: float
    """Its size, as a part of all the weight into its target's tap. Taps differ in units, so this ranks edges."""
    error: float
    """The weight's standard error."""
    proteins: int
    example: str | None
    """Of the atlas's own proteins: the traced one where the edge is strongest, or else where both ends fire most."""
    verdict: Verdict
    rule: str
    """The rule of biochemistry behind the verdict."""
    ablation: Ablation | None
    """A mean over a few proteins, if the edge was tested. Each control's is of its absolute value."""
    source_label: str
    target_label: str


class Graph(Record):
    nodes: list[Feature]
    edges: list[Edge]
    """Of those that join two of the nodes, the largest shares."""
    total: int


class ConceptFeatures(Record):
    """The features of one concept at one tap, and others to draw them with."""

    features: list[Feature]
    """Those whose edges have the largest shares first. With the partners, they fill at most one graph."""
    total: int
    partners: list[str]
    """The features at the other ends of those edges that take most of them."""


class EdgeTest(Record):
    provenance: Provenance
    source: str
    target: str
    cases: list[Case]


class Node(Record):
    track: str
    block: int
    concept: str

    @property
    def tap(self) -> str:
        return f"{self.track}.{self.block}"


class Link(Record):
    source: Node
    target: Node
    weight: float
    """The sum of its edges' absolute weights."""
    share: float
    """The sum of their shares: its part of all the weight into its target's tap, whatever the filters."""
    signed: float
    edges: int


class FlowFilters(Record):
    route: Route | None
    verdict: Verdict | None
    min_weight: float


class Statement(Record):
    """A sentence, and the concept or the two ends of the link that it is about."""

    text: str
    source: Node | None = None
    target: Node | None = None


class Story(Record):
    depth: list[Statement]
    """Which concepts appear at which depth."""
    feeds: list[Statement]
    """What feeds what."""
    traced_on: str


class Flow(Record):
    story: Story | None
    """Of all the edges, whatever the filters. Null if the atlas has no edges."""
    links: list[Link]
    """Largest share first."""
    shares: dict[Route, float]
    """Each route's share of the absolute weight that enters its target track, of the edges that pass the filters.

    The filter by route is left aside, since any route is the whole of itself.
    """
    filters: FlowFilters


class Cause(Record):
    id: str
    label: str
    weight: float
    sites: Activations
    """Where its attribution lies, largest in size first. The values are signed."""


class Leg(Record):
    """Attribution to one upstream tap."""

    tap: str
    change: float
    """What the target gains as this tap's code goes from nothing to its real value."""
    attributed: float
    """The sum over all its features, which differs from `change` by the error of integration."""
    steps: int
    causes: list[Cause]


class Explanation(Record):
    provenance: Provenance
    protein: str
    feature: str
    site: Place | None = None
    """The one that was asked about, if any."""
    sites: int
    activation: float
    """Summed over those sites."""
    legs: list[Leg]
    unexplained: float
    """The share of the activation that no upstream feature accounts for. It is 0 if they account for more than all."""
    excess: float = 0
    """How far the upstream features add up to more than the activation, as a share of it.

    The rest of the state then holds the feature back, or the two tracks carry the same cause.
    """

    @model_validator(mode="before")
    @classmethod
    def _negative_remainder_is_excess(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and fields.get("unexplained", 0) < 0:
            return fields | {"unexplained": 0, "excess": -fields["unexplained"]}
        return fields


Sites = Annotated[list[Place], Field(min_length=1)]
Activation = Annotated[float, Field(ge=-1e6, le=1e6)]


class Scaling(Body):
    feature: str
    scale: Annotated[float, Field(ge=-100, le=100)] = 0
    """0 ablates the feature, and 1 leaves it."""
    sites: Sites | None = None
    """By default, all."""


class Addition(Body):
    """Adds to a feature's activation, whether or not it fires."""

    feature: str
    add: Activation
    """In the feature's own units, in which its `max` is the strongest in the atlas."""
    sites: Sites | None = None
    """By default, all."""


class Clamp(Body):
    """Sets a feature's activation, whether or not it fires."""

    feature: str
    clamp: Activation
    sites: Sites | None = None
    """By default, all."""


Steering = Scaling | Addition | Clamp
