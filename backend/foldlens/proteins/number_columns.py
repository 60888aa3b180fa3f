"""Numbers in a table's column, written with a decimal point or a decimal comma, and perhaps grouped in thousands."""

import math
import re
from collections.abc import Iterable

from foldlens.errors import Refusal


def _reading(cell: str, decimal: str) -> float | None:
    """The cell's value if this is its decimal mark."""
    text = cell.replace("−", "-")
    grouping = r"[.\s'’]" if decimal == "," else r"[,\s'’]"
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}({grouping}[0-9]{{3}})+"
    if not re.fullmatch(rf"[+-]?({whole})([{decimal}][0-9]*)?([eE][+-]?[0-9]+)?", text):
        return None
    try:
        value = float(re.sub(grouping, "", text).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _readings(cell: str) -> dict[str, float]:
    return {decimal: value for decimal in ".," if (value := _reading(cell, decimal)) is not None}


class NumberColumn:
    """Reads a cell such as `1,200` by the decimal mark that the column's other cells show."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        numbers = {cell: readings for cell in cells if (readings := _readings(cell))}
        self._marks = {mark for readings in numbers.values() if len(readings) == 1 for mark in readings}
        # Programs write 1.200 with a decimal point. Only a spreadsheet that does not delimit by commas means 1200
        # by it, and then the column's smaller numbers have no point.
        pointed = ["." in cell for cell in numbers]
        if not self._marks and not any("," in cell for cell in numbers) and (delimiter == "," or all(pointed)):
            self._marks = {"."}

    def read(self, cell: str) -> float:
        readings = _readings(cell)
        if not readings:
            raise Refusal(f"{cell!r} is not a number")
        if len(values := set(readings.values())) == 1:
            return values.pop()
        if len(self._marks) == 1:
            return readings[next(iter(self._marks))]
        raise Refusal(
            f"{cell!r} could be {min(values, key=abs):g} or {max(values, key=abs):g}, and its column does not show "
            "which. Save the column without thousands separators, and with more or fewer than three decimals"
        )
