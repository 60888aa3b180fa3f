"""How our ESMFold compared with `transformers`' own."""

from pydantic import computed_field

from foldlens.provenance import ModelInfo
from foldlens.records import Record


class Comparison(Record):
    name: str
    difference: float | None
    """Null if these weights give nothing to measure."""
    limit: float

    @property
    def verdict(self) -> str:
        return "not tested" if self.difference is None else "ok" if self.difference <= self.limit else "FAILED"


class ModelCheck(Record):
    model: ModelInfo
    machine: str
    precision: str
    confidence: float
    """The mean pLDDT of ubiquitin."""
    comparisons: list[Comparison]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return all(one.verdict != "FAILED" for one in self.comparisons)

    def describe(self) -> str:
        lines = [
            f"{self.model.name} ({self.machine}, {self.precision}) against transformers, on ubiquitin, "
            f"which it folds at a mean pLDDT of {self.confidence:.0f}:"
        ]
        for one in self.comparisons:
            found = "too few sharp pairs" if one.difference is None else f"{one.difference:.2g} (limit {one.limit:g})"
            lines.append(f"  {one.verdict:<11}{one.name}: {found}")
        advice = "Do not trust its results here." if self.precision == "float32" else "Try --precision float32."
        return "\n".join([*lines, "Passed." if self.passed else f"Failed. {advice}"])
