"""`foldlens build`."""

from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.options import REFUSED, Device, ForceProtein, Precision, printable, report


def build(
    corpus: Annotated[list[Path], typer.Argument(help="FASTA files, UniProt exports, structures, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The atlas's folder. Repeat a command to resume it.")],
    model: Annotated[str, typer.Option(help="esmfold, sapling, a hub id or a folder.")] = "esmfold",
    tap: Annotated[list[str] | None, typer.Option(help="Repeat for each tap; by default, the model's eleven.")] = None,
    recycles: Annotated[int | None, typer.Option(min=0, help="By default 3 for ESMFold and 0 for Sapling.")] = None,
    max_length: Annotated[int | None, typer.Option(min=1, help="Skip longer proteins, without an error.")] = None,
    features: Annotated[int | None, typer.Option(min=1, help="Features in each single and lm dictionary.")] = None,
    pair_features: Annotated[int | None, typer.Option(min=1, help="Features in each pair dictionary.")] = None,
    sample_proteins: Annotated[int, typer.Option(min=1, help="Proteins to train dictionaries on, at most.")] = 2000,
    min_steps: Annotated[int, typer.Option(min=1, help="Training steps for each dictionary, at least.")] = 1000,
    examples: Annotated[int, typer.Option(min=1, max=100, help="Strongest proteins kept for each feature.")] = 6,
    edge_targets: Annotated[int, typer.Option(min=0, help="Features of each tap to trace edges into.")] = 16,
    edge_steps: Annotated[int, typer.Option(min=1, help="Steps of integrated gradients.")] = 8,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seeds the sample, the split and the training.")] = 0,
    force_protein: ForceProtein = False,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Fold a corpus, train dictionaries, index the proteins and trace edges."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    from foldlens.atlas.manifest import Options
    from foldlens.proteins.paths import read_corpus

    reading = read_corpus(corpus, force_protein=force_protein).required()
    if max_length:
        short = reading.within("this build", max_length).required().proteins
        report([f"Skipping {len(reading.proteins) - len(short):,} protein(s) over {max_length:,} residues."])
        reading.proteins = short

    from foldlens.build.run import build_atlas, check_destination
    from foldlens.models.loading import load_model

    check_destination(output)
    loaded = load_model(model, precision=precision, device=device)
    reading = reading.within(loaded.info.name, loaded.info.max_length).required()
    report(reading.refused)
    options = Options(
        taps=tap,
        recycles=recycles,
        features=features,
        pair_features=pair_features,
        sample_proteins=sample_proteins,
        min_steps=min_steps,
        examples=examples,
        edge_targets=edge_targets,
        edge_steps=edge_steps,
        seed=seed,
    )
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True, highlight=False), refresh_per_second=2) as progress:
        manifest = build_atlas(output, loaded, reading, [path.name for path in corpus], options, progress)
    for name, info in manifest.dictionaries.items():
        scores = "not scored: the corpus has no unrelated protein to hold out"
        if info.explained_variance is not None:
            scores = f"held-out explained variance {info.explained_variance:.2f}, {info.live_share:.0%} live"
        typer.echo(f"{name:<10}{info.features:>6} features, {scores}")
    left_out = f", without the {len(reading.refused):,} refused above" if reading.refused else ""
    typer.echo(
        printable(
            f"Built an atlas of {manifest.corpus.proteins:,} proteins through {loaded.info.name} in {output}{left_out}."
        )
    )
    raise typer.Exit(REFUSED if reading.refused else 0)
