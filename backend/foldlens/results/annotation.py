"""A folded protein, and the same with its features."""

from foldlens.proteins.coordinates import Source
from foldlens.proteins.known import SiteType
from foldlens.results.features import Activations
from foldlens.results.provenance import Provenance, Record
from foldlens.results.sites import Coverage, Site
from foldlens.results.taps import Track


class Recorded(Record):
    """A site that the input's UniProt entry records."""

    type: SiteType
    start: int
    end: int
    partner: int | None


class ProteinEntry(Record):
    id: str
    name: str
    length: int
    confidence: float
    """The mean of its `plddt`."""


class FoldedProtein(Record):
    id: str
    name: str
    sequence: str
    plddt: list[float]
    """From 0 to 100. The model's `confidence` says what it measures."""
    ca: list[list[float]]
    """x, y and z of each Cα, in Å."""
    mmcif: str
    contacts: Activations
    """Pairs with i < j whose Cβ atoms are within 8 Å with a probability over 0.2, and that probability."""
    known_sites: list[Recorded]
    notes: list[str]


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


class Numbered(Record):
    position: int
    chain: str
    number: int | None
    """The author's; null for an unobserved residue that the file does not number."""
    insertion: str
    observed: bool


class GivenStructure(Record):
    """The structure that came with the input, superposed on the fold."""

    source: Source
    chain: str
    tm_score: float
    lddt: float
    """Like `tm_score`, of the fold against this structure, over its observed Cα."""
    mismatches: list[str]
    """As in `G12D`: the sequence's residue, its position, and the structure's residue."""
    ca: list[list[float] | None]
    plddt: list[float | None] | None
    """From 0 to 100, if the file says that it is a prediction."""
    mmcif: str
    """Its backbone and Cβ, numbered by position, so that whatever is painted on the fold fits it too."""


class Neighbour(Record):
    id: str
    name: str
    similarity: float
    """The cosine of their pooled codes, from 0 to 1."""


class AnnotatedProtein(FoldedProtein):
    features: list[RankedFeature]
    """For each tap, the ten strongest features and the ten most prevalent, in order of strength."""
    rankings: list[Ranking]
    sites: list[Site]
    numbering: list[Numbered] | None
    structure: GivenStructure | None
    similar: list[Neighbour]
    """Of the atlas's proteins."""


class Annotation(Record):
    provenance: Provenance
    detectors: list[Coverage]
    """Which types of site were looked for, and how well they are found."""
    proteins: list[AnnotatedProtein]
    refused: list[str]
    """Records that were not annotated, each with its cause."""


class SiteFeature(Record):
    id: str
    label: str
    value: float
    atlas_max: float | None


class BlockContacts(Record):
    block: int
    contacts: Activations
    """What the model's last read-out makes of this block's pair state. It was not trained to read earlier ones."""


class Inspection(Record):
    provenance: Provenance
    protein: str
    features: list[RankedFeature]
    """Those that were asked for, each with all its sites, up to the strongest 20,000."""
    site: list[SiteFeature]
    """Everything that fires at the site that was asked for: by tap, strongest first."""
    depth: list[BlockContacts]
    """At each tapped block, if that was asked for."""
