"""`foldlens annotate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.options import (
    REFUSED,
    AsJson,
    AtlasOption,
    Chain,
    Device,
    ForceProtein,
    Input,
    MovedModel,
    Precision,
    printable,
    report,
)
from foldlens.cli.summary import summary


def annotate(
    given: Input,
    atlas: AtlasOption = None,
    chain: Chain = None,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new folder for every file. Repeat a command to resume it.")
    ] = None,
    force_protein: ForceProtein = False,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Fold proteins, call their functional sites, and rank the features that fire on them."""
    from foldlens.analysis.batch import Batch, joined_json, one_by_one
    from foldlens.facade import open_atlas
    from foldlens.proteins.sequences import corpus_checksum

    if output:
        Batch.check(output)
    opened = open_atlas(atlas, model=model, precision=precision, device=device)
    reading = opened.read(given, chain=chain, force_protein=force_protein)
    analyzer = opened.analyzer
    settings: dict[str, object] = {
        "input": corpus_checksum(reading.proteins),
        "atlas": analyzer.encoder.provenance.model_dump(),
    }
    batch = Batch(output, settings) if output else None
    annotate_one = partial(batch.result, annotate=analyzer.annotate_one) if batch else analyzer.annotate_one
    results = one_by_one(reading, annotate_one)
    if as_json:
        for piece in joined_json(results, reading.refused):
            typer.echo(piece.encode(), nl=False)
    else:
        for result in results:
            typer.echo(printable("\n".join(summary(result, result.proteins[0]))))
    if batch:
        batch.finish(reading.refused)
    report(reading.refused)
    raise typer.Exit(REFUSED if reading.refused else 0)
