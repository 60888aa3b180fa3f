"""The table of features, for a spreadsheet or a data frame."""

import io
import re
from typing import Literal

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from foldlens.atlas.reader import Atlas

Format = Literal["csv", "parquet"]

_FORMULA = re.compile(r"\s*[=+\-@]")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def export_features(atlas: Atlas, kind: Format) -> bytes:
    rows, file = atlas.feature_rows(), io.BytesIO()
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
