"""`foldlens findings`, which the commands that make or change an atlas also end with."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldlens.cli.checked_model import load_checked
from foldlens.cli.options import Device, MovedModel, Precision, printable, progress_bars, report

if TYPE_CHECKING:
    from foldlens.models.model import FoldingModel

_MOST_UNASKED = 5000  # It may fold each protein again, in one process.


def store_findings_if_few(folder: Path, model: "FoldingModel") -> None:
    from foldlens.atlas.atlas import Atlas
    from foldlens.pipeline.stored_findings import store_findings

    atlas = Atlas(folder)
    if atlas.manifest.corpus.proteins > _MOST_UNASKED:
        report([f"To show its proteins' sites with no model loaded, run `foldlens findings` on {folder}."])
        return
    with progress_bars() as progress:
        store_findings(atlas, model, progress)


def findings(
    atlas: Annotated[Path, typer.Argument(help="An atlas's folder. Repeat a command to resume it.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Add them to a copy, made here.")] = None,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Store the regions, sites and notable features of an atlas's own proteins, which then show with no model."""
    from foldlens.atlas.added_tables import check_growable, growable
    from foldlens.atlas.atlas import Atlas

    opened = Atlas(atlas)
    check_growable(opened, output)

    from foldlens.pipeline.stored_findings import store_findings

    loaded = load_checked(model or opened.model.source, opened.model.revision, precision, device)
    grown = growable(opened, output)
    with progress_bars() as progress:
        store_findings(grown, loaded, progress)
    typer.echo(printable(f"Stored the findings of {grown.manifest.corpus.proteins:,} protein(s) in {grown.folder}."))
