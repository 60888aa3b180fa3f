"""`foldlens trace`."""

from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.options import (
    REFUSED,
    Device,
    EdgeProteins,
    MovedModel,
    Precision,
    Processes,
    choose_runner,
    printable,
    progress_bars,
    report,
)


def trace(
    atlas: Annotated[Path, typer.Argument(help="An atlas's folder. Repeat a command to resume it.")],
    reference: Annotated[list[Path] | None, typer.Option(help="More proteins to trace on; repeatable.")] = None,
    edge_minutes: Annotated[float, typer.Option(min=0.01, help="The time to spend.")] = 180,
    edge_proteins: EdgeProteins = 16,
    processes: Processes = None,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Trace an atlas's circuit again, with more time or more proteins."""
    from foldlens.atlas.atlas import Atlas
    from foldlens.atlas.score_tables import describe_circuit
    from foldlens.errors import Refusal
    from foldlens.proteins.input_files import read_corpus
    from foldlens.proteins.inputs import Reading

    opened = Atlas(atlas)
    if opened.files.read_only:
        raise Refusal(f"This atlas is read-only: copy {opened.folder}, and trace the copy.")
    others = read_corpus(reference).required() if reference else Reading()
    report(others.passed_over + others.refused)

    from foldlens.analysis.analyzer import Analyzer
    from foldlens.pipeline.build import trace_again

    loaded = Analyzer(opened, model, precision=precision, device=device).encoder.model
    options = opened.manifest.options.model_copy(update={"edge_minutes": edge_minutes, "edge_proteins": edge_proteins})
    usable = others.within(loaded.info.name, loaded.info.max_length).proteins
    with progress_bars() as progress:
        circuit = trace_again(opened, loaded, usable, options, progress, choose_runner(processes, progress))
    typer.echo(printable(describe_circuit(circuit)))
    raise typer.Exit(REFUSED if others.refused else 0)
