"""A table that someone saved as CSV or TSV, from a program or from a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from foldlens.errors import Refusal
from foldlens.proteins.inputs import read_text
from foldlens.proteins.numbers import NumberColumn

Parsed = TypeVar("Parsed")
_SHOWN_FAULTS = 10


def _name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().strip('"').strip().lower())


def first_cell(cells: dict[str, str], names: Sequence[str]) -> str:
    """Of a column that has several possible names."""
    return next((cells[name] for name in names if cells.get(name)), "")


class _Row(NamedTuple):
    line: int
    cells: dict[str, str]
    too_long: bool


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    rows: list[_Row]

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


def read_sheet(path: Path, needed: Sequence[Sequence[str]]) -> Sheet:
    """`needed` lists each required column's possible names. Titles above the header are passed over."""
    text = read_text(path)
    lines = io.StringIO(text, newline=None).readlines()
    for first, line in enumerate(lines):
        names = {_name(cell) for cell in re.split("[\t,;]", line)}
        if all(names.intersection(either) for either in needed):
            csv.field_size_limit(max(csv.field_size_limit(), len(text)))
            delimiter = max("\t,;", key=line.count)
            reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
            header = list(map(_name, next(reader)))
            rows = []
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells) and list(map(_name, cells)) != header:
                    named = dict(zip(header, cells, strict=False))
                    rows.append(_Row(first + reader.line_num, named, any(cells[len(header) :])))
            return Sheet(path, delimiter, rows)
    raise Refusal(f"{path} needs a header with the columns: {'; '.join(' or '.join(either) for either in needed)}.")
