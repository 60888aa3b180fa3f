"""`foldlens annotate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldlens.cli.options import REFUSED, Device, ForceProtein, MovedModel, Precision, printable, report

if TYPE_CHECKING:
    from foldlens.results.annotation import AnnotatedProtein, Annotation

_SHOWN_PER_TAP = 3


def _list_sites(protein: "AnnotatedProtein") -> None:
    typer.echo(
        f"\n{'site':<18}{'at':<12}{'score':>6}{'confidence':>12}  check" if protein.sites else "\nNo site called."
    )
    for site in protein.sites:
        at = f"{protein.sequence[site.start - 1]}{site.start}" if site.start == site.end else f"{site.start}-{site.end}"
        check = f"{'passed' if site.check.passed else 'FAILED'}: {site.check.name}" if site.check else ""
        partner = f" (C{site.partner})" if site.partner else ""
        typer.echo(f"{site.type:<18}{at:<12}{site.score:>6.2f}{site.plddt:>12.0f}  {check}{partner}".rstrip())


def _summarise(result: "Annotation") -> None:
    model = result.provenance.model
    for protein in result.proteins:
        confidence = sum(protein.plddt) / len(protein.plddt)
        typer.echo(printable(f"{protein.id}: {len(protein.sequence)} residues, folded by {model.name}"))
        typer.echo(printable(f"Mean confidence {confidence:.0f} of 100 ({model.confidence})"))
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
    given: Annotated[str, typer.Argument(metavar="INPUT", help="A file, - for standard input, or a sequence.")],
    atlas: Annotated[Path | None, typer.Option(help="An atlas's folder; by default, the bundled one.")] = None,
    chain: Annotated[str | None, typer.Option(help="A structure's chain, by author id.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new folder for the JSON and mmCIF files.")
    ] = None,
    force_protein: ForceProtein = False,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Fold proteins, call their functional sites, and rank the features that fire on them."""
    from foldlens.annotation.opening import open_atlas
    from foldlens.files import require_empty

    if output:
        require_empty(output)
    opened = open_atlas(atlas, model=model, precision=precision, device=device)
    result = opened.annotate(given, chain=chain, force_protein=force_protein)
    if as_json:
        typer.echo(result.model_dump_json().encode())
    else:
        _summarise(result)
    if output:
        result.save(output)
    report(result.refused)
    raise typer.Exit(REFUSED if result.refused else 0)
