"""An atlas's tables, for a spreadsheet or a data frame."""

import io
import re
from collections.abc import Iterable
from typing import Any, Literal

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from foldlens.atlas.atlas import Atlas
from foldlens.circuits.records import Ablation, Case, EdgeTest, mean_ablation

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


def _user_columns(cases: dict[str, Case]) -> dict[str, Any]:
    """The mean of the ablations that users ran on one edge, given by protein."""
    means = dict(mean_ablation(list(cases.values()))) if cases else dict.fromkeys(Ablation.model_fields)
    return {"user_proteins": " ".join(cases) or None} | {f"user_{name}": mean for name, mean in means.items()}


def _edge_rows(atlas: Atlas, tests: Iterable[EdgeTest]) -> list[dict[str, Any]]:
    cases: dict[tuple[str, str], dict[str, Case]] = {}
    for test in tests:
        cases.setdefault((test.source, test.target), {}).update({case.protein: case for case in test.cases})
    tested = {edge: _user_columns(own) for edge, own in cases.items()}
    untested = _user_columns({})
    return [row | tested.get((row["source"], row["target"]), untested) for row in atlas.circuits.rows()]


def export_table(atlas: Atlas, name: Table, kind: Format, tests: Iterable[EdgeTest] = ()) -> bytes:
    """`tests` are users' ablations, oldest first, which go in the table of edges."""
    if name == "edges":
        rows = _edge_rows(atlas, tests)
    else:
        rows = _flow_rows(atlas) if name == "flow" else atlas.features.rows()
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
