"""`foldlens refit`."""

from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.findings import store_findings_if_few
from foldlens.cli.options import REFUSED, Device, MovedModel, Precision, printable, progress_bars
from foldlens.cli.readings import read_within


def refit(
    atlas: Annotated[Path, typer.Argument(help="An atlas's folder, or `bundled`. Repeat a command to resume it.")],
    reference: Annotated[list[Path], typer.Option(help="Annotated proteins, such as a UniProt export; repeatable.")],
    domains: Annotated[
        list[Path] | None, typer.Option(help="Their Pfam matches, from InterProScan or HMMER; repeatable.")
    ] = None,
    tap: Annotated[str | None, typer.Option(help="The lm tap to read; by default, the largest.")] = None,
    fold: Annotated[
        int | None, typer.Option(min=1, help="Fold so many of the reference, to name the trunk's features too.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Refit a copy of the atlas, made here.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seeds the split and the training.")] = 0,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Teach an atlas to call domains, motifs and sites from annotated proteins, and name its features for them."""
    from foldlens.atlas.added_tables import check_growable, growable
    from foldlens.atlas.atlas import Atlas
    from foldlens.atlas.head_score_tables import describe_heads
    from foldlens.proteins.corpus_joins import join_matches
    from foldlens.proteins.domain_tables import read_matches
    from foldlens.provenance import SCORER_MAX_LENGTH

    opened = Atlas(atlas)
    check_growable(opened, output)
    reading = read_within(reference, SCORER_MAX_LENGTH)
    proteins = reading.proteins
    for table in domains or []:
        proteins = join_matches(proteins, read_matches(table), table.name)

    from foldlens.analysis.analyzer import Analyzer
    from foldlens.pipeline import refit as pipeline

    chosen = pipeline.head_tap(opened, tap)
    split = pipeline.annotated_reference(proteins, seed)
    folded = pipeline.trunk_reference(opened, split.proteins, fold, seed) if fold else None
    encoder = Analyzer(opened, model, precision=precision, device=device).encoder
    files = [path.name for path in reference + (domains or [])]
    with progress_bars() as progress:
        heads = pipeline.refit(growable(opened, output), encoder, chosen, split, files, seed, progress, folded)
    store_findings_if_few(output or opened.folder, encoder.model)
    typer.echo(printable(describe_heads(heads)))
    raise typer.Exit(REFUSED if reading.refused else 0)
