"""`foldlens build`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from foldlens.cli.checked_model import load_checked
from foldlens.cli.findings import store_findings_if_few
from foldlens.cli.options import (
    REFUSED,
    Device,
    EdgeProteins,
    ForceProtein,
    Precision,
    Processes,
    choose_runner,
    printable,
    progress_bars,
    report,
)
from foldlens.errors import Refusal

if TYPE_CHECKING:
    from foldlens.proteins.inputs import Reading


_INDEXING = (
    "output corpus query query_limit model dictionaries max_length examples processes force_protein precision device"
)
"""The options that still apply with --dictionaries."""


def _typed(context: typer.Context) -> set[str]:
    """The options that the user typed, as opposed to those left at their defaults."""
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {name for name, source in sources.items() if source and source.name == "COMMANDLINE"}


def _read_proteins(
    paths: list[Path], query: str | None, limit: int, force_protein: bool
) -> tuple["Reading", list[str]]:
    from foldlens.proteins.input_files import read_corpus
    from foldlens.proteins.inputs import Reading, distinct
    from foldlens.proteins.services.databases import Services

    own = read_corpus(paths, force_protein=force_protein)
    names = [path.name for path in paths]
    if own.proteins or own.refused or query:  # Otherwise the refusal lists them.
        report(own.passed_over)
    if query:
        found = Services().search(query, limit)
        name = f"UniProt: {query}"
        if len(found.proteins) + len(found.refused) >= limit:
            report([f"Took the query's first {limit:,} results; --query-limit takes more."])
    elif paths:
        return own.required(), names
    else:
        report(["No corpus was given, so a sample of Swiss-Prot is fetched from UniProt."])
        found = Services().swiss_prot_sample()
        name = "a sample of Swiss-Prot"
    return Reading(distinct(own.proteins + found.proteins), own.refused + found.refused).required(), [*names, name]


def build(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", help="The atlas's folder. Repeat a command to resume it.")],
    corpus: Annotated[
        list[Path] | None, typer.Argument(help="FASTA files, UniProt exports, structures, or folders of them.")
    ] = None,
    query: Annotated[str | None, typer.Option(help="A UniProt query, whose results join the corpus.")] = None,
    query_limit: Annotated[int, typer.Option(min=1, help="Results to take, at most.")] = 5000,
    model: Annotated[
        str | None, typer.Option(help="esmfold (the default), sapling, or a hub id or folder of those, ESM-2 or ESMC.")
    ] = None,
    dictionaries: Annotated[
        Path | None,
        typer.Option(metavar="ATLAS", help="Only index the corpus, with this atlas's dictionaries, labels and edges."),
    ] = None,
    preset: Annotated[
        Literal["quick", "paper"] | None, typer.Option(help="Defaults for a first try, or the paper's. Options win.")
    ] = None,
    reference: Annotated[
        list[Path] | None,
        typer.Option(help="Annotated proteins or structures to fit labels and detectors on; repeatable."),
    ] = None,
    reference_proteins: Annotated[int, typer.Option(min=1, help="Of the reference's sequences, at most.")] = 3000,
    reference_structures: Annotated[int, typer.Option(min=1, help="Of the reference's structures, at most.")] = 800,
    reference_length: Annotated[int | None, typer.Option(min=1, help="Skip longer proteins of the reference.")] = None,
    tap: Annotated[list[str] | None, typer.Option(help="Repeat for each tap; by default, the model's eleven.")] = None,
    dictionary: Annotated[
        list[str] | None, typer.Option(help="TAP=FOLDER, to use one trained elsewhere; repeatable.")
    ] = None,
    recycles: Annotated[int | None, typer.Option(min=0, help="By default 3 for ESMFold and 0 for Sapling.")] = None,
    max_length: Annotated[int | None, typer.Option(min=1, help="Skip longer proteins, without an error.")] = None,
    features: Annotated[int | None, typer.Option(min=1, help="Features in each single and lm dictionary.")] = None,
    lm_features: Annotated[int | None, typer.Option(min=1, help="Features in each lm dictionary instead.")] = None,
    pair_features: Annotated[int | None, typer.Option(min=1, help="Features in each pair dictionary.")] = None,
    sample_proteins: Annotated[int, typer.Option(min=1, help="Proteins to train dictionaries on, at most.")] = 2000,
    min_steps: Annotated[int, typer.Option(min=1, help="Training steps for each dictionary, at least.")] = 1000,
    examples: Annotated[int, typer.Option(min=1, max=100, help="Strongest proteins kept for each feature.")] = 6,
    edge_minutes: Annotated[float, typer.Option(min=0, help="The time to spend on the circuit.")] = 15,
    edge_proteins: EdgeProteins = 16,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seeds the sample, the split and the training.")] = 0,
    processes: Processes = None,
    force_protein: ForceProtein = False,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Fold a corpus, train dictionaries, fit labels and detectors, index the proteins and trace edges."""

    from foldlens.atlas.atlas import Atlas
    from foldlens.atlas.score_tables import describe_scores
    from foldlens.proteins.input_files import read_corpus
    from foldlens.proteins.inputs import Reading
    from foldlens.storage.manifest import PRESETS, Options

    if dictionaries and (fitting := sorted(_typed(context) - set(_INDEXING.split()))):
        raise Refusal(f"--{fitting[0].replace('_', '-')} has no effect with --dictionaries, which fits nothing.")
    fitted = Atlas(dictionaries) if dictionaries else None
    reading, names = _read_proteins(corpus or [], query, query_limit, force_protein)
    if max_length:
        short = reading.within("this build", max_length).required().proteins
        if skipped := len(reading.proteins) - len(short):
            report([f"Skipping {skipped:,} protein(s) over {max_length:,} residues."])
        reading.proteins = short
    known = read_corpus(reference, force_protein=force_protein).required() if reference else Reading()
    report(known.passed_over)

    from foldlens.dictionaries.foreign_formats import import_dictionary
    from foldlens.pipeline.build import Source, build_atlas, check_destination, index_again

    check_destination(output)
    source = fitted.model.source if fitted else "esmfold"
    revision = fitted.model.revision if fitted else None
    loaded = load_checked(model or source, revision, precision, device)
    reading = reading.within(loaded.info.name, loaded.info.max_length).required()
    named = {
        loaded.tap(name): Path(folder).expanduser()
        for name, _, folder in (one.partition("=") for one in dictionary or [])
    }
    imported = {where: import_dictionary(folder, where, loaded) for where, folder in named.items()}
    longest = min(loaded.info.max_length, reference_length or max_length or loaded.info.max_length)
    usable = known.within("the reference", longest).required().proteins if reference else []
    if skipped := len(known.proteins) - len(usable):
        report([f"Skipping {skipped:,} protein(s) of the reference over {longest:,} residues."])
    refused = reading.refused + known.refused
    report(refused)
    typed = {name: context.params[name] for name in _typed(context) & Options.model_fields.keys()}
    options = Options(**(PRESETS[preset] if preset else {}) | typed, taps=tap)
    own = Source(reading.proteins, names, len(reading.refused))
    others = Source(usable, [path.name for path in reference or []])
    with progress_bars() as progress:
        start_runner = choose_runner(processes, progress)
        if fitted:
            manifest = index_again(output, fitted, loaded, own, examples, progress, start_runner)
        else:
            manifest = build_atlas(
                output, loaded, own, options, progress, reference=others, imported=imported, start_runner=start_runner
            )
    store_findings_if_few(output, loaded)
    typer.echo(printable(describe_scores(Atlas(output))))
    left_out = f", without the {len(refused):,} refused above" if refused else ""
    typer.echo(
        printable(
            f"Built an atlas of {manifest.corpus.proteins:,} proteins through {loaded.info.name} in {output}{left_out}."
        )
    )
    raise typer.Exit(REFUSED if refused else 0)
