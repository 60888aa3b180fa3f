"""A table that someone saved as CSV or TSV, from a program or from a spreadsheet."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from foldlens.errors import Refusal
from foldlens.proteins.delimited_text import split_rows
from foldlens.proteins.inputs import read_text
from foldlens.proteins.number_columns import NumberColumn

Parsed = TypeVar("Parsed")
_DELIMITERS = "\t,;"
_SHOWN_FAULTS = 10


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().strip('"').strip().lower())


def first_cell(cells: dict[str, str], names: Sequence[str]) -> str:
    """The cell of a column that has several possible names."""
    return next((cells[name] for name in names if cells.get(name)), "")


class _NamedRow(NamedTuple):
    line: int
    cells: dict[str, str]
    too_long: bool


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    rows: list[_NamedRow]

    def numbers(self, names: Sequence[str]) -> NumberColumn:
        return NumberColumn((first_cell(row.cells, names) for row in self.rows), self.delimiter)

    def parsed(self, parse: Callable[[dict[str, str]], Parsed]) -> list[Parsed]:
        """One bad row refuses the table."""
        parsed = []
        faults = []
        for row in self.rows:
            try:
                if row.too_long:
                    raise Refusal("the row has more cells than the header")
                parsed.append(parse(row.cells))
            except Refusal as refusal:
                faults.append(f"{self.path}, line {row.line}: {str(refusal).rstrip('.')}.")
                if len(faults) == _SHOWN_FAULTS:
                    break
        if faults or not parsed:
            raise Refusal("\n".join(faults) or f"{self.path} has no rows.")
        return parsed


def _header_line(lines: Sequence[str], needed: Sequence[Sequence[str]]) -> int | None:
    for index, line in enumerate(lines):
        names = {_column_name(cell) for cell in re.split(f"[{_DELIMITERS}]", line)}
        if all(names.intersection(alternatives) for alternatives in needed):
            return index
    return None


def read_sheet(path: Path, needed: Sequence[Sequence[str]]) -> Sheet:
    """`needed` lists each required column's possible names. Titles above the header are passed over."""
    lines = read_text(path).split("\n")
    first = _header_line(lines, needed)
    if first is None:
        columns = "; ".join(" or ".join(alternatives) for alternatives in needed)
        raise Refusal(f"{path} needs a header with the columns: {columns}.")
    delimiter = max(_DELIMITERS, key=lines[first].count)
    body = split_rows("\n".join(lines[first:]), delimiter, padded=True)
    header = list(map(_column_name, next(body).cells))
    rows = []
    for row in body:
        if row.filled and list(map(_column_name, row.cells)) != header:
            cells = dict(zip(header, row.cells, strict=False))
            rows.append(_NamedRow(first + row.line, cells, too_long=any(row.cells[len(header) :])))
    return Sheet(path, delimiter, rows)
