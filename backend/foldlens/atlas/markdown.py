"""Markdown tables, which read well in a terminal too."""

from collections.abc import Iterable, Sequence


def cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def table(header: str, rows: Iterable[Sequence[object]]) -> list[str]:
    """Its lines and a blank one, or none if it has no rows."""
    lines = ["| " + " | ".join(map(cell, row)) + " |" for row in rows]
    return [f"| {header} |", "|---" * (header.count("|") + 1) + "|", *lines, ""] if lines else []
