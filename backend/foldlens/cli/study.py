"""`foldlens study`."""

from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.options import REFUSED, AsJson, Device, MovedModel, Precision, printable, progress_bars, report
from foldlens.errors import Refusal


def _repeatable(what: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=f"{what}; repeatable.")
    return option


def study(
    atlas: Annotated[Path, typer.Argument(help="An atlas's folder, or `bundled`.")],
    names: Annotated[list[str] | None, typer.Argument(help="The studies to run; by default, all ten.")] = None,
    structures: Annotated[
        list[str] | None, _repeatable("Experimental structures: a file, a folder or a PDB id")
    ] = None,
    annotated: Annotated[list[str] | None, _repeatable("A UniProt export, with its sites")] = None,
    panel: Annotated[list[str] | None, _repeatable("Another, such as M-CSA's enzymes, to compare baselines on")] = None,
    variants: Annotated[list[Path] | None, _repeatable("A CSV of sequence, variant and pathogenic")] = None,
    scans: Annotated[
        list[Path] | None, _repeatable("A CSV of sequence, variant and score, or one of ProteinGym's")
    ] = None,
    classes: Annotated[list[Path] | None, _repeatable("A CSV of sequence and ec, cath or scop")] = None,
    reference: Annotated[list[Path] | None, _repeatable("The reference that the atlas was built with")] = None,
    include_fitted: Annotated[
        bool,
        typer.Option(
            "--include-fitted", help="Keep proteins that the dictionaries were fitted on, and their homologues."
        ),
    ] = False,
    proteins: Annotated[int, typer.Option(min=1, help="Proteins to take from each input, at most.")] = 500,
    max_length: Annotated[int, typer.Option(min=20, help="Skip longer proteins.")] = 400,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Study a copy of the atlas, made here.")] = None,
    as_json: AsJson = False,
    model: MovedModel = None,
    scorer: Annotated[str | None, typer.Option(help="The language model for masked likelihoods.")] = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Run the paper's evaluations on an atlas, and store them for its Evidence page. Repeat a command to resume it."""
    from foldlens.atlas.added_tables import check_growable, growable
    from foldlens.atlas.atlas import Atlas
    from foldlens.atlas.score_tables import describe_study
    from foldlens.atlas.study_records import STUDIES, Study
    from foldlens.proteins.input_files import read_corpus
    from foldlens.proteins.inputs import Reading
    from foldlens.records import Page
    from foldlens.settings import Settings
    from foldlens.studies.exclusion import fitted_proteins
    from foldlens.studies.inputs import Inputs

    if unknown := [name for name in names or [] if name not in STUDIES]:
        raise Refusal(f"There is no study {unknown[0]!r}. The studies are {', '.join(STUDIES)}.")
    opened = Atlas(atlas)
    inputs = Inputs()
    check_growable(opened, output)
    if structures:
        inputs.add_proteins("structures", structures)
    if annotated:
        inputs.add_proteins("annotated", annotated)
    if panel:
        inputs.add_proteins("panel", panel)
    if variants:
        inputs.add_variants("variants", variants)
    if scans:
        inputs.add_variants("scans", scans)
    if classes:
        inputs.add_classes(classes)
    report(inputs.refused)
    report([f"Left out of --{role}: {count}." for role, counts in inputs.left_out.items() for count in counts])
    reference_corpus = read_corpus(reference, force_protein=True).required() if reference else Reading()
    report(inputs.passed_over + reference_corpus.passed_over)

    # These import torch, which is slow, so they wait until the inputs have been accepted.
    from foldlens.analysis.analyzer import Analyzer
    from foldlens.studies.context import StudyContext
    from foldlens.studies.runner import add_study, run_study

    folder = growable(opened, output).folder
    done = []
    analyzer = Analyzer(Atlas(folder), model, scorer, precision, device)
    fitted = None
    if not include_fitted:
        fitted = fitted_proteins(analyzer.atlas, reference_corpus.proteins, [path.name for path in reference or []])
        report([f"The inputs cannot be checked against {what}." for what in fitted.unchecked])
        if fitted.unchecked and not reference:
            report(["Name those proteins with --reference, to have them and their homologues left out."])
    with progress_bars() as progress:
        cache_folder = Settings().home.expanduser() / "folds"
        context = StudyContext(analyzer, inputs, fitted, cache_folder, progress, proteins, max_length)
        for name in context.with_progress("Studies", [name for name in STUDIES if not names or name in names]):
            done.append(add_study(folder, run_study(context, name)))
    if as_json:
        typer.echo(Page[Study](items=done, total=len(done)).model_dump_json())
    else:
        typer.echo(printable("\n".join(map(describe_study, done))))
    raise typer.Exit(REFUSED if inputs.refused else 0)
