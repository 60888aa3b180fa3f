"""`foldlens annotate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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

if TYPE_CHECKING:
    from foldlens.analysis.records import AnnotatedProtein, Annotation

_SHOWN_PER_TAP = 3


def _list_sites(protein: "AnnotatedProtein") -> None:
    typer.echo(
        f"\n{'site':<18}{'at':<12}{'score':>6}{'confidence':>12}  check" if protein.sites else "\nNo site called."
    )
    for site in protein.sites:
        at = f"{protein.sequence[site.start - 1]}{site.start}" if site.start == site.end else f"{site.start}-{site.end}"
        check = f"{'passed' if site.check.passed else 'FAILED'}: {site.check.name}" if site.check else ""
        evidence = (
            "in the supplied structure" if site.partner_score is None else f"probability {site.partner_score:.2f}"
        )
        partner = f" (C{site.partner}, {evidence})" if site.partner else ""
        authors = [protein.numbering[end - 1] for end in dict.fromkeys([site.start, site.end]) if protein.numbering]
        numbers = "-".join("?" if one.number is None else f"{one.number}{one.insertion}" for one in authors)
        line = f"{site.type:<18}{at:<12}{site.score:>6.2f}{site.plddt:>12.0f}  {check}{partner}"
        typer.echo(printable(f"{line}  [author's {numbers}]" if authors else line.rstrip()))


def _summarise(result: "Annotation") -> None:
    model = result.provenance.model
    for protein in result.proteins:
        confidence = sum(protein.plddt) / len(protein.plddt)
        typer.echo(printable(f"{protein.id}: {len(protein.sequence)} residues, folded by {model.folder.name}"))
        typer.echo(printable(f"Mean confidence {confidence:.0f} of 100 ({model.confidence})"))
        if given := protein.structure:
            scores = f"TM-score {given.tm_score:.2f}, Cα lDDT {given.lddt:.2f}"
            typer.echo(printable(f"Against chain {given.chain} (source: {given.source}): {scores}"))
        _list_sites(protein)
        typer.echo(f"\n{'feature':<18}{'max':>8}{'prevalence':>12}  {'peak':<12}label")
        for tap in result.provenance.dictionaries:
            for feature in [feature for feature in protein.features if feature.tap == tap][:_SHOWN_PER_TAP]:
                ends = [end[0] for end in (feature.activations.i, feature.activations.j) if end]
                peak = "-".join(f"{protein.sequence[position - 1]}{position}" for position in ends)
                typer.echo(
                    printable(
                        f"{feature.id:<18}{feature.max:>8.2f}{feature.prevalence:>12.1%}  {peak:<12}{feature.label}"
                    )
                )
        typer.echo(printable("\n".join(["", *protein.notes, ""])))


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
            _summarise(result)
    if batch:
        batch.finish(reading.refused)
    report(reading.refused)
    raise typer.Exit(REFUSED if reading.refused else 0)
