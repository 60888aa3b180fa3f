"""`foldlens export` and `foldlens scores`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from foldlens.cli.options import AtlasArgument, printable
from foldlens.errors import Refusal


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .csv or .parquet file.")],
    atlas: AtlasArgument = None,
    table: Annotated[Literal["features", "edges", "flow"], typer.Option(help="What to write.")] = "features",
) -> None:
    """Write the features with their labels, scores and edits; or the edges; or their sums by concept."""
    from foldlens.atlas.table_export import export_table
    from foldlens.facade import open_atlas
    from foldlens.files import atomic, require_new

    if (suffix := output.suffix.lower()) not in (".csv", ".parquet"):
        raise Refusal(f"{output} must end in .csv or .parquet.")
    require_new(output)
    contents = export_table(open_atlas(atlas).stores, table, "csv" if suffix == ".csv" else "parquet")
    with atomic(output) as partial:
        partial.write_bytes(contents)


def scores(atlas: AtlasArgument = None) -> None:
    """Print how an atlas's dictionaries, labels and detectors did on held-out proteins."""
    from foldlens.atlas.atlas import Atlas
    from foldlens.atlas.score_tables import describe_scores

    typer.echo(printable(describe_scores(Atlas(atlas))))
