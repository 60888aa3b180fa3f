"""A search for features, as SQL."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from foldlens.features.label_records import UNEXPLAINED, Category
from foldlens.taps import Track

Sort = Literal["id", "score", "max", "frequency", "proteins", "edges"]
Share = Annotated[float, Field(ge=0, le=1)]

ORDERS: dict[Sort, str] = {
    "id": "track DESC, block, split_part(id, '.', 3)::INT",
    "score": "label_score DESC NULLS LAST",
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
    "min_score": "label_score >= ?::FLOAT",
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
        """A condition on the table of features, and its parameters."""
        tests: list[tuple[str, object]] = [("contains(searched, ?)", word) for word in self.q.lower().split()]
        tests += [(test, getattr(self, name)) for name, test in _TESTS.items() if getattr(self, name) is not None]
        return " AND ".join(["true", *(test for test, _ in tests)]), [value for _, value in tests]
