"""Rows of cells from CSV, TSV and their like. Tables of proteins and sheets of measurements are both split here."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple


class Row(NamedTuple):
    line: int
    """The line on which it ends, counted from 1."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def split_rows(text: str, delimiter: str, *, padded: bool) -> Iterator[Row]:
    """If the cells are `padded`, spaces may come between a delimiter and an opening quote."""
    # A cell may hold a whole sequence, which can be longer than the csv module's own limit.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = (line.strip() if delimiter in " |" else line for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded)
    for cells in reader:
        yield Row(reader.line_num, [cell.strip() for cell in cells])
