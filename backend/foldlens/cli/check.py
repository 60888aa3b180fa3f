"""`foldlens check`."""

from typing import Annotated

import typer

from foldlens.cli.options import AsJson, Device, Precision, printable


def check(
    model: Annotated[str, typer.Option(help="esmfold, or a hub id or folder of it.")] = "esmfold",
    as_json: AsJson = False,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Fold ubiquitin through our trunk and through transformers' own, and compare them. It exits 1 if they differ."""
    from foldlens.models.esmfold_check import check_model
    from foldlens.settings import Settings

    result, _ = check_model(model, precision, device, Settings().checks)
    typer.echo(result.model_dump_json() if as_json else printable(result.describe()))
    raise typer.Exit(0 if result.passed else 1)
