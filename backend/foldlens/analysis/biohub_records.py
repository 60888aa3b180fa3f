"""Features that an outside service computed."""

from foldlens.features.records import Ranking
from foldlens.proteins.records import Activations
from foldlens.records import Record


class RemoteFeature(Record):
    id: str
    max: float
    prevalence: float
    activations: Activations
    description: str | None
    """The service's own, which is a hypothesis and has no score."""


class RemoteProtein(Record):
    id: str
    sequence: str
    features: list[RemoteFeature]
    ranking: Ranking
    notes: list[str]


class RemoteProvenance(Record):
    foldlens: str
    service: str = "Biohub"
    model: str
    dictionary: str
    normalised: bool = True


class RemoteAnnotation(Record):
    provenance: RemoteProvenance
    proteins: list[RemoteProtein]
    refused: list[str]
