"""The opening structure, the gallery and the stories, as users receive them. Positions count from 1."""

from typing import Literal

from foldlens.atlas.records import ProteinEntry
from foldlens.features.records import Feature
from foldlens.proteins.records import Activations, FoldedProtein
from foldlens.records import Record


class Opening(Record):
    protein: FoldedProtein
    feature: Feature
    activations: Activations


class Drawing(Record):
    """A backbone that is light enough to draw many times on one page."""

    trace: list[list[float]]
    """Each Cα in Å, with the chain's longest axis along x and the lit residues toward +z."""
    lit: list[int]
    pairs: list[tuple[int, int]]


class Exhibit(Record):
    kind: str
    """A type of region or site, or a feature's category."""
    protein: ProteinEntry
    drawing: Drawing


class CallExhibit(Exhibit):
    name: str
    start: int
    end: int
    """Like `start`, of the surest of the regions or sites that are lit."""
    probability: float
    """Their mean."""


class FeatureExhibit(Exhibit):
    feature: str


class Mark(Record):
    name: str
    positions: list[int]
    pairs: list[tuple[int, int]] = []  # noqa: RUF012


class PaintedFeature(Record):
    id: str
    activations: Activations


class StoryStep(Record):
    heading: str
    text: str
    protein: str
    painted: PaintedFeature | None = None
    marks: list[Mark] = []  # noqa: RUF012
    """With neither these nor a painted feature, the step is about the fold's confidence."""
    features: list[str] = []  # noqa: RUF012
    """Those that the text speaks of."""
    why: dict[str, str] | None = None
    """The target of an attribution graph that goes further: a `contact`, or a `site` and its `type`."""
    contacts_by_depth: bool = False
    """Whether the step goes on to ask the model for the marked pairs' probabilities at each block."""
    variants: list[str] = []  # noqa: RUF012
    """Those that the step goes on to ask the model to fold, one for each mark."""


class GuidedStory(Record):
    name: Literal["site", "hairpin", "mutation", "feature"]
    title: str
    protein: ProteinEntry
    drawing: Drawing
    steps: list[StoryStep]


class Gallery(Record):
    calls: list[CallExhibit]
    """The surest regions and sites, of as many types as there are. None, if the atlas has not stored its findings."""
    examples: list[FeatureExhibit]
    """In each category of structure or function, a feature whose label fits well, on a protein where it is strong."""
    stories: list[GuidedStory]
    """Those that the atlas has the data for."""
    features: dict[str, Feature]
    """Every feature that the others name, with its label as it is now."""
