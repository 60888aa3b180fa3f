"""What an attribution graph is asked, and the graph as users receive it."""

from typing import Annotated, Literal

from pydantic import Field

from foldlens.proteins.known_regions import RegionType
from foldlens.proteins.known_sites import SiteType
from foldlens.provenance import Provenance
from foldlens.records import Body, Record, Text
from foldlens.taps import Place

DEFAULT_NODES = 40
DEFAULT_CHECKS = 20
MOST_NODES = 400

NodeKind = Literal["feature", "head", "residue", "remainder"]
Ends = tuple[int, int]

RESIDUES = "residues"
HEADS = "heads"
"""Like `RESIDUES`, what stands in a node's `tap` where it is at none."""


class CallQuestion(Body):
    """A site or region that one of the atlas's heads calls, by any of its positions."""

    type: SiteType | RegionType
    position: int


class GraphQuestion(Body):
    """Give one target: `contact`, `contacts`, `segments`, `around`, `call` or `feature`. Positions count from 1."""

    contact: Ends | None = None
    contacts: Annotated[list[Ends], Field(max_length=10_000)] | None = None
    segments: tuple[Ends, Ends] | None = None
    """The first and last position of each of two segments, for the contacts between them."""
    around: Annotated[list[int], Field(max_length=10_000)] | None = None
    """Some residues, such as those of a called site, for the contacts that they make."""
    call: CallQuestion | None = None
    feature: Text | None = None
    site: Place | None = None
    """Where the feature is read. By default, wherever it fires."""
    nodes: int = DEFAULT_NODES
    """How many to show, not counting the remainders."""
    checks: int = DEFAULT_CHECKS
    """How many of the strongest feature nodes have their effect measured. So do the residues, and a few heads."""
    nodes_only: bool = False
    """Stop before the edges and the checks, which take most of the time."""


class GraphTarget(Record):
    kind: Literal["contact", "contacts", "call", "feature"]
    description: str
    feature: str | None
    sites: list[Place]
    """The contacts, the call's residues, or the sites where the feature is read."""
    probability: float | None
    """Of the contact or the call, or its mean over the contacts."""


class GraphNode(Record):
    id: str
    kind: NodeKind
    tap: str
    """A tap, `heads` or `residues`."""
    feature: str | None = None
    sites: list[Place] = []  # noqa: RUF012
    """Those that hold most of its attribution, strongest first."""
    site_attributions: list[float] = []  # noqa: RUF012
    label: str
    """For a feature, its label in the atlas."""
    description: str = ""
    """What is true at its strongest sites, in this fold."""
    label_fits: bool | None = None
    """Whether the feature's measured label holds at its sites. Null where there is none, or it cannot be told."""
    label_here: str | None = None
    """As much of the measured label as does hold at its sites."""
    note: str | None = None
    """What the label says that is not true here."""
    geometric: bool = False
    """Whether `label_here` says only how a pair lies, which may be no more than the answer over again."""
    attribution: float
    """The predicted fall in the target if the node is taken out, or the residue mutated. Negative for a rise."""
    measured: float | None = None
    """The same fall when that is really done, if this node was checked."""
    parts: dict[str, float] = {}  # noqa: RUF012
    """What a remainder is made of."""


class GraphEdge(Record):
    source: str
    target: str
    weight: float
    """The part of the source's effect on the graph's target that passes through the node `target`."""


class NodeGroup(Record):
    """Nodes of one concept whose strongest sites lie within two residues of one another."""

    name: str
    site: Place
    concept: str
    members: list[str]
    attribution: float
    """Its strongest member's. Members at different taps carry the same cause, so they do not add up."""


class Step(Record):
    """One sentence of a graph's answer."""

    stage: str
    """Where in the model it happens. It is empty for the outcome."""
    text: str
    nodes: list[str] = []  # noqa: RUF012
    """Those that it speaks of."""


class AttributionGraph(Record):
    provenance: Provenance
    protein: str
    sequence: str
    question: GraphQuestion
    target: GraphTarget
    value: float
    """A contact's or a call's log-odds, their mean over a set of contacts, or a feature's summed pre-activation."""
    answer: list[Step]
    """The outcome, and then the steps from the sequence to it."""
    summary: str
    """The same as text, a line a step, with its nodes' ids and figures."""
    taps: list[str]
    """The nodes' taps, from the input to the target."""
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    groups: list[NodeGroup]
    residues: list[float]
    """Every residue's attribution, shown or not."""
    agreement: float | None
    """Pearson's r between predicted and measured effects, over the feature nodes that were checked."""
    complete: bool
    """False while the graph has only its nodes."""
    notes: list[str]
