"""An annotated protein, and a closer look at one, as users receive them."""

from foldlens.atlas.records import Neighbour
from foldlens.features.records import RankedFeature, Ranking
from foldlens.proteins.coordinates import Source
from foldlens.proteins.records import Activations, FoldedProtein
from foldlens.provenance import Provenance
from foldlens.records import Record
from foldlens.sites.records import Coverage, Region, Site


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


class AnnotatedProtein(FoldedProtein):
    features: list[RankedFeature]
    """For each tap, the ten strongest features and the ten most prevalent, in order of strength."""
    rankings: list[Ranking]
    sites: list[Site]
    numbering: list[Numbered] | None
    structure: GivenStructure | None
    similar: list[Neighbour]
    """Of the atlas's proteins."""
    regions: list[Region] = []  # noqa: RUF012
    """Its domains, zinc fingers, repeats and motifs."""
    notable: list[RankedFeature] = []  # noqa: RUF012
    """The residue features that say most about it: strong here, rare elsewhere, and not just a residue type."""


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
