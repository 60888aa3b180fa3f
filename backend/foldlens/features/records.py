"""Features, and where they fire, as users receive them."""

from foldlens.features.label_records import Category, Evidence, Kind, Label
from foldlens.proteins.records import Activations
from foldlens.records import Record
from foldlens.taps import Track

SEPARATIONS = (0, 1, 2, 3, 4, 5, 8, 12, 24, 48)
"""Where each bin of sequence separation starts."""


def separation_range(first: int, last: int) -> str:
    """The separations in the bins from `first` to `last`, in words."""
    low = SEPARATIONS[first]
    if last == len(SEPARATIONS) - 1:
        return f"{low} or more"
    high = SEPARATIONS[last + 1] - 1
    return str(low) if low == high else f"{low} to {high}"


SEPARATION_NAMES = [separation_range(index, index) for index in range(len(SEPARATIONS))]


class Feature(Record):
    id: str
    track: Track
    block: int
    label: str
    label_origin: str
    """`measured`, `edited`, or `model:` and a language model's name."""
    label_score: float | None
    """On held-out proteins. A measured label's fit; a language model's balanced accuracy; null for an edit."""
    category: Category | None
    kind: Kind | None
    concept: str | None
    clusters: int
    """How many held-out homology clusters it fires in."""
    max: float
    """The strongest activation in the atlas, or in the reference that it was fitted on and does not hold."""
    frequency: float
    """The share of the atlas's residues, or pairs, where it fires."""
    proteins: int
    """How many of the atlas's proteins it fires in."""
    edges: int
    example_max: float | None
    """The strongest activation in the atlas's own proteins, which is its first example's; null if it has none."""


class Example(Record):
    protein: str
    name: str
    length: int
    max: float
    count: int
    """How many sites it fires at in this protein."""
    activations: Activations


class ExampleTrace(Record):
    protein: str
    ca: list[list[float]]
    """Its Cα in Å, turned for drawing: x is the fold's longest axis, and z points at the viewer."""


class Window(Record):
    position: int
    """Of the residue at its centre."""
    letters: str
    """With spaces beyond the chain's ends."""
    values: list[float | None]
    """Null where no activation is stored."""


class Stretch(Record):
    protein: str
    weak: bool
    """Of a weak site, only its own activation is stored."""
    value: float
    windows: list[Window]
    """One for each end of the site."""


class Similar(Record):
    id: str
    label: str
    cosine: float
    """Between the two features' decoder rows."""


class FeatureMap(Record):
    """Features in columns. Each track has its own unit square, where those that write alike lie together."""

    ids: list[str]
    x: list[float]
    y: list[float]


class FeatureDetail(Feature):
    dictionary: str
    """The checksum of the dictionary that this feature belongs to."""
    residues: dict[str, float]
    """The share of activation on each residue type; for a pair feature, over both ends."""
    separations: dict[str, float] | None
    """For a pair feature, the share of activation in each range of sequence separation."""
    examples: list[Example]
    stretches: list[Stretch]
    similar: list[Similar]
    """The nearest few at each tap of its track."""
    labels: list[Label]
    """Every label that the atlas holds for it, the measured one first."""
    evidence: Evidence


class RankedFeature(Record):
    id: str
    tap: str
    track: Track
    label: str
    label_origin: str | None
    label_score: float | None
    max: float
    prevalence: float
    """The share of this protein's residues, or pairs, where it fires."""
    atlas_max: float | None
    """The feature's `max`, over the atlas and its reference; null if it fires in neither."""
    activations: Activations


class Highlight(Record):
    feature: str
    positions: list[int]
    """Its ten strongest residues that no stronger feature has taken, strongest first."""


class Ranking(Record):
    tap: str
    by_max: list[str]
    by_prevalence: list[str]
    """Like `by_max`, up to ten features."""
    highlight: list[Highlight]
    """Of the three strongest; a pair tap has none."""
