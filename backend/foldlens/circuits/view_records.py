"""A view of the circuit: some features, as someone has arranged them."""

from typing import Annotated

from pydantic import Field

from foldlens.records import Body, Record, Text

MAX_NODES = 400

FeatureIds = Annotated[
    list[Annotated[str, Field(pattern=r"^[a-z]{2,6}\.[0-9]{1,4}\.[0-9]{1,9}$")]], Field(max_length=MAX_NODES)
]


class Group(Body):
    """Drawn as one node. A group of one gives that feature a name in this view."""

    name: Annotated[Text, Field(max_length=200)]
    members: FeatureIds


class Arrangement(Body):
    nodes: FeatureIds
    pinned: FeatureIds
    groups: Annotated[list[Group], Field(max_length=MAX_NODES)]

    @property
    def taps(self) -> list[str]:
        return sorted({feature.rpartition(".")[0] for feature in self.nodes})


class SavedView(Record):
    id: str
    name: str
    created: float
    """In seconds since 1970."""
    arrangement: Arrangement
