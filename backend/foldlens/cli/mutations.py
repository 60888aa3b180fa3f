"""`foldlens mutations`."""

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
    Precision,
    printable,
    progress_bars,
    report,
)

if TYPE_CHECKING:
    from foldlens.mutations.records import Mutations, Variants

_SHOWN = 10


def _summarise_landscapes(result: "Mutations") -> None:
    for protein in result.proteins:
        scored = sorted(
            (ratio, f"{wild}{position}{mutant}")
            for mutant, row in zip(protein.alphabet, protein.llr, strict=True)
            for position, (wild, ratio) in enumerate(zip(protein.sequence, row, strict=True), 1)
            if ratio is not None and wild != mutant
        )
        by_entropy = sorted(zip(protein.entropy, range(1, len(protein.sequence) + 1), protein.sequence, strict=True))
        lines = [
            f"{protein.id}: {len(protein.sequence)} residues, scored by {result.provenance.model.name}",
            "Least likely: " + ", ".join(f"{name} {ratio:+.1f}" for ratio, name in scored[:_SHOWN]),
            "Most likely:  " + ", ".join(f"{name} {ratio:+.1f}" for ratio, name in scored[::-1][:_SHOWN]),
            "Lowest entropy: "
            + ", ".join(f"{wild}{position} {nats:.2f}" for nats, position, wild in by_entropy[:_SHOWN]),
            "Scores are log-likelihood ratios, not measured fitness.",
        ]
        typer.echo(printable("\n".join([*lines, *protein.notes, ""])))


def _summarise_variants(result: "Variants") -> None:
    for one in result.variants:
        lines = [
            f"{one.variant}: log-likelihood ratio {one.llr:+.2f} ({one.scorer.name}); disruption {one.disruption:.3f}, "
            f"TM-score {one.tm_score:.3f} and largest shift {max(one.shift):.1f} Å ({one.provenance.model.folder.name})"
        ]
        for verb, moved in (("gained", one.gained), ("lost", one.lost)):
            lines += [f"  {verb:<8}{row.id:<18}{row.before:>8.1f} to {row.after:<8.1f}{row.label}" for row in moved[:3]]
        typer.echo(printable("\n".join(lines)))


def mutations(
    given: Input,
    model: Annotated[
        str | None, typer.Option(help="ESM-2 or ESMC, by hub id or folder; by default, the atlas's.")
    ] = None,
    variant: Annotated[
        list[str] | None, typer.Option(help="Refold and compare this one, such as G12D; repeatable.")
    ] = None,
    atlas: AtlasOption = None,
    chain: Chain = None,
    as_json: AsJson = False,
    force_protein: ForceProtein = False,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Score every substitution with a language model, or compare chosen variants' folds with the wild type's."""
    from foldlens.facade import open_atlas
    from foldlens.mutations.records import Mutations, Variants

    opened = open_atlas(atlas, scorer=model, precision=precision, device=device)
    result: Mutations | Variants
    with progress_bars() as progress:
        task = progress.add_task("Scoring", total=100, visible=progress.console.is_terminal)

        def show(share: float) -> None:
            progress.update(task, completed=round(100 * share))

        if variant:
            result = opened.variants(given, variant, chain=chain, force_protein=force_protein, on_progress=show)
        else:
            result = opened.mutations(given, chain=chain, force_protein=force_protein, on_progress=show)
    if as_json:
        typer.echo(result.model_dump_json().encode())
    elif isinstance(result, Variants):
        _summarise_variants(result)
    else:
        _summarise_landscapes(result)
    if isinstance(result, Mutations) and result.refused:
        report(result.refused)
        raise typer.Exit(REFUSED)
