"""An atlas's tables, for a spreadsheet or a data frame."""

import io
import re
from typing import Any, Literal

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from foldlens.atlas.atlas import Atlas

Format = Literal["csv", "parquet"]
Table = Literal["features", "edges", "flow"]

_FORMULA = re.compile(r"\s*[=+\-@]")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _flow_rows(atlas: Atlas) -> list[dict[str, Any]]:
    return [
        {f"{end}_{name}": value for end in ("source", "target") for name, value in getattr(link, end)}
        | link.model_dump(exclude={"source", "target"})
        | {"model": atlas.model.name}
        for link in atlas.circuits.flow().links
    ]


def export_table(atlas: Atlas, name: Table, kind: Format) -> bytes:
    rows = (
        _flow_rows(atlas) if name == "flow" else atlas.features.rows() if name == "features" else atlas.circuits.rows()
    )
    file = io.BytesIO()
    if kind == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), file, compression="zstd")
    else:
        table = pa.Table.from_pylist([{name: _as_text(cell) for name, cell in row.items()} for row in rows])
        short = pa.schema(
            field.with_type(pa.float32()) if field.type == pa.float64() else field for field in table.schema
        )
        file.write("\ufeff".encode())  # Without it Excel garbles Å and φ.
        pyarrow.csv.write_csv(table.cast(short), file)
    return file.getvalue()
