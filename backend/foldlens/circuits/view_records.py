"""A view of a graph: some nodes of the circuit or of an attribution graph, as someone has arranged them."""

from typing import Annotated

from pydantic import Field

from foldlens.records import Body, Record, Text

MAX_NODES = 400

FeatureIds = Annotated[
    list[Annotated[str, Field(pattern=r"^[a-z]{2,6}\.[0-9]{1,4}\.[0-9]{1,9}$")]], Field(max_length=MAX_NODES)
]
NodeIds = Annotated[list[Annotated[str, Field(pattern=r"^[a-z0-9.]{1,32}$")]], Field(max_length=MAX_NODES)]
_Short = Annotated[Text, Field(max_length=200)]


class Group(Body):
    """Drawn as one node at each depth that it spans. A group of one gives that node a name in this view."""

    name: _Short
    members: NodeIds


class Arrangement(Body):
    nodes: FeatureIds
    pinned: FeatureIds
    groups: Annotated[list[Group], Field(max_length=MAX_NODES)]


class WhyAddress(Body):
    """The query of the page `/why`, which names a protein and what was asked about it."""

    protein: _Short
    submission: _Short | None = None
    contact: _Short | None = None
    site: _Short | None = None
    type: _Short | None = None
    around: _Short | None = None
    feature: _Short | None = None
    at: _Short | None = None


class WhyArrangement(Arrangement):
    """Of an attribution graph, whose nodes may also be residues, heads and remainders."""

    nodes: NodeIds
    pinned: NodeIds
    why: WhyAddress


class SavedView(Record):
    id: str
    name: str
    created: float
    """In seconds since 1970."""
    arrangement: WhyArrangement | Arrangement
