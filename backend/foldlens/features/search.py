"""A search for features: its words, and its filters and orders as SQL."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from foldlens.features.label_records import UNEXPLAINED, Category
from foldlens.taps import Track

Sort = Literal["id", "score", "max", "frequency", "proteins", "edges"]
Share = Annotated[float, Field(ge=0, le=1)]

# An edit has no score, so its feature is filtered and sorted by that of the label that it replaced.
ORDERS: dict[Sort, str] = {
    "id": "track DESC, block, split_part(id, '.', 3)::INT",
    "score": "own_score DESC NULLS LAST",
    "max": "max DESC",
    "frequency": "frequency DESC",
    "proteins": "proteins DESC",
    "edges": "edges DESC",
}
_TESTS = {
    "track": "track = ?",
    "block": "block = ?",
    "category": "category = ?",
    "concept": f"coalesce(concept, '{UNEXPLAINED}') = ?",
    "min_score": "own_score >= ?::FLOAT",
    "min_frequency": "frequency >= ?::FLOAT",
    "max_frequency": "frequency < ?::FLOAT",
}


class Search(BaseModel):
    q: Annotated[str, Field(max_length=200)] = ""
    track: Track | None = None
    block: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    category: Category | None = None
    concept: Annotated[str, Field(max_length=400)] | None = None
    min_score: Share | None = None
    min_frequency: Share | None = None
    max_frequency: Share | None = None

    def condition(self) -> tuple[str, list[object]]:
        """The filters, as a condition on the table of features, and its parameters."""
        tests = [(test, getattr(self, name)) for name, test in _TESTS.items() if getattr(self, name) is not None]
        return " AND ".join(["true", *(test for test, _ in tests)]), [value for _, value in tests]
