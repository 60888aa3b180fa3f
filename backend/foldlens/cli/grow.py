"""`foldlens add-proteins` and `foldlens add-tap`."""

from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.checked_model import load_checked
from foldlens.cli.findings import store_findings_if_few
from foldlens.cli.options import (
    REFUSED,
    Device,
    ForceProtein,
    MovedModel,
    Precision,
    Processes,
    choose_runner,
    printable,
    progress_bars,
    report,
)
from foldlens.cli.readings import read_within

OldAtlas = Annotated[Path, typer.Argument(help="An atlas's folder, or `bundled`. It is not changed.")]
NewAtlas = Annotated[Path, typer.Option("--output", "-o", help="The larger atlas. Repeat a command to resume it.")]


def add_proteins(
    atlas: OldAtlas,
    corpus: Annotated[list[Path], typer.Argument(help="FASTA files, UniProt exports, structures, or folders of them.")],
    output: NewAtlas,
    processes: Processes = None,
    force_protein: ForceProtein = False,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Make a copy of an atlas that holds more proteins. Only the new ones are folded."""
    from foldlens.atlas.atlas import Atlas
    from foldlens.proteins.input_files import read_corpus

    old = Atlas(atlas)
    reading = read_corpus(corpus, force_protein=force_protein).required()
    report(reading.passed_over)
    reading = reading.within(old.model.name, old.model.max_length).required()
    report(reading.refused)

    from foldlens.pipeline import growth
    from foldlens.pipeline.build import Source

    growth.check_new_folder(output)
    source = Source(reading.proteins, [path.name for path in corpus], len(reading.refused))
    loaded = load_checked(model or old.model.source, old.model.revision, precision, device)
    with progress_bars() as progress:
        grown = growth.add_proteins(output, old, loaded, source, progress, choose_runner(processes, progress))
    store_findings_if_few(output, loaded)
    added = grown.corpus.proteins - old.manifest.corpus.proteins
    typer.echo(printable(f"Added {added:,} protein(s). The atlas in {output} holds {grown.corpus.proteins:,}."))
    raise typer.Exit(REFUSED if reading.refused else 0)


def add_tap(
    atlas: OldAtlas,
    tap: Annotated[str, typer.Argument(help="Such as lm.24 or pair.3.")],
    output: NewAtlas,
    fit_on: Annotated[
        list[Path] | None, typer.Option(help="Sequences to train an lm dictionary on, with no fold; repeatable.")
    ] = None,
    features: Annotated[int | None, typer.Option(min=1, help="Features in the new dictionary.")] = None,
    reference: Annotated[
        list[Path] | None, typer.Option(help="Annotated proteins or structures to measure labels on; repeatable.")
    ] = None,
    keep_states: Annotated[
        bool, typer.Option("--keep-states", help="Leave the states of --fit-on in the new atlas, for `refit`.")
    ] = False,
    min_steps: Annotated[int, typer.Option(min=1, help="Training steps, at least.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seeds the sample, the split and the training.")] = 0,
    processes: Processes = None,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Make a copy of an atlas that has one more dictionary. The others, and what users stored, stay as they are."""
    from foldlens.atlas.atlas import Atlas
    from foldlens.atlas.score_tables import describe_scores
    from foldlens.provenance import SCORER_MAX_LENGTH
    from foldlens.storage.manifest import Options

    old = Atlas(atlas)
    training = read_within(fit_on or [], SCORER_MAX_LENGTH)
    known = read_within(reference or [], old.model.max_length)

    from foldlens.pipeline import growth
    from foldlens.pipeline.build import Source

    growth.check_new_folder(output)
    loaded = load_checked(model or old.model.source, old.model.revision, precision, device)
    options = Options(features=features, pair_features=features, min_steps=min_steps, seed=seed)
    with progress_bars() as progress:
        growth.add_tap(
            output,
            old,
            loaded,
            loaded.tap(tap),
            options,
            progress,
            reference=Source(known.proteins, [path.name for path in reference or []]),
            fit_on=training.proteins,
            keep_states=keep_states,
            start_runner=choose_runner(processes, progress),
        )
    if not keep_states:  # The `refit` that is to follow would replace them.
        store_findings_if_few(output, loaded)
    typer.echo(printable(describe_scores(Atlas(output))))
    raise typer.Exit(REFUSED if training.refused or known.refused else 0)
