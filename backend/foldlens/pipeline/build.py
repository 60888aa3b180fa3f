"""Build an atlas, or resume its build."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from rich.filesize import decimal
from rich.progress import Progress

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.fitted_proteins import sketches_of, write_sketches
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.errors import Refusal
from foldlens.features import feature_map
from foldlens.features.label_records import MEASURED
from foldlens.features.residue_properties import SOURCES
from foldlens.files import checksum, claim_folder, require_empty
from foldlens.models.model import FoldingModel
from foldlens.models.sapling.inputs import LANGUAGE_MODEL
from foldlens.pipeline import edge_tests, label_tables, protein_index, reuse, state_samples
from foldlens.pipeline.context import BuildContext
from foldlens.pipeline.cost_estimate import estimate
from foldlens.pipeline.plan import WORK, Plan, make_plan, plan_indexing, plan_tracing
from foldlens.pipeline.runners import IN_THIS_PROCESS, RunnerFactory, run_stages
from foldlens.pipeline.stages import STAGES, TRACING
from foldlens.proteins.sequences import Protein, corpus_checksum
from foldlens.provenance import Provenance, installed_version
from foldlens.storage import layout
from foldlens.storage.manifest import FORMAT_VERSION, Circuit, Corpus, Manifest, Options, Sample, read_manifest
from foldlens.taps import Tap

_SCORERS = {"sapling": LANGUAGE_MODEL, "esmfold": "facebook/esm2_t33_650M_UR50D"}


class Source(NamedTuple):
    proteins: list[Protein]
    files: list[str]
    refused: int = 0


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but an atlas or an unfinished build."""
    if not (folder / WORK).is_dir() and not (folder / layout.MANIFEST).is_file():
        require_empty(folder)


def _duration(seconds: float) -> str:
    minutes = seconds / 60
    return f"{minutes / 60:.1f} h" if minutes > 90 else f"{max(1, round(minutes))} min"


def _announce_estimate(plan: Plan, model: FoldingModel, progress: Progress) -> float:
    """Print the time and disk that the build needs, refuse it if the disk is too small, and return the seconds."""
    seconds, atlas_bytes, work_bytes = estimate(plan, model)
    written = sum(path.stat().st_size for path in plan.folder.rglob("*") if path.is_file())
    progress.console.print(
        f"{sum(map(len, plan.shards)):,} proteins, and {len(plan.sampled):,} to fit on, "
        f"through {model.info.name} ({model.device}, {model.precision}), "
        f"{len(plan.taps)} taps. The whole build should take about {_duration(seconds)} "
        f"and leave about {decimal(atlas_bytes)}, with {decimal(work_bytes)} more while it runs.",
        markup=False,
    )
    free = shutil.disk_usage(plan.folder).free
    if free + written < atlas_bytes + work_bytes:
        raise Refusal(
            f"The build needs about {decimal(atlas_bytes + work_bytes)} of disk, and {decimal(free)} is free."
        )
    return seconds


def _describe_corpus(plan: Plan, corpus: Source) -> Corpus:
    return Corpus(
        files=corpus.files,
        checksum=corpus_checksum(corpus.proteins),
        proteins=len(corpus.proteins),
        residues=sum(len(protein.sequence) for protein in corpus.proteins),
        refused=corpus.refused,
        shards=len(plan.shards),
    )


def _describe_sample(plan: Plan, context: BuildContext, reference: Source) -> Sample:
    sampled = plan.sampled
    structures = [one.protein.structure for one in sampled if one.protein.structure]
    return Sample(
        reference_files=reference.files,
        reference_checksum=corpus_checksum(reference.proteins),
        proteins=len(sampled),
        annotated=sum(bool(one.protein.known.covered) for one in sampled),
        experimental=sum(structure.source == "experiment" for structure in structures),
        clusters=len({one.cluster for one in sampled}),
        held_out=sum(one.held for one in sampled),
        held_out_clusters=len({one.cluster for one in sampled if one.held}),
        scored_on=SOURCES[context.measurements.population.best_source],
    )


def _finish(plan: Plan, context: BuildContext, corpus: Source, reference: Source) -> None:
    model = context.model
    checksums = {
        str(tap): checksum(layout.dictionary_folder(plan.folder, tap) / layout.DICTIONARY_WEIGHTS)
        for tap in plan.dictionaries
    }
    totals = protein_index.merge_tallies(plan)
    protein_index.write_features(plan, totals, protein_index.sampled_priors(plan, totals))
    protein_index.merge_examples(plan)
    label_tables.merge_labels(plan, checksums)
    feature_map.write_map(plan.folder, context.dictionaries)
    write_sketches(plan.folder, sketches_of(one.protein.sequence for one in plan.sampled if not one.held))
    Manifest(
        provenance=Provenance(
            foldlens=installed_version(),
            model=model.info,
            recycles=plan.recycles,
            precision=model.precision,
            dictionaries=checksums,
        ),
        corpus=_describe_corpus(plan, corpus),
        sample=_describe_sample(plan, context, reference),
        options=plan.options,
        dictionaries={str(tap): dictionary.metadata["foldlens"] for tap, dictionary in context.dictionaries.items()},
        labels={str(tap): label_tables.summarise(plan, tap) for tap in plan.dictionaries},
        label_sets=[MEASURED],
        scorer=_SCORERS.get(model.info.architecture, model.info.source),
        circuit=edge_tests.write_circuit(plan, context.targets, context.edges, context.cases, 0),
    ).write(plan.folder)


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / WORK / "lock", timeout=0):
            yield
    except Timeout as error:
        raise Refusal(f"Another build is running in {folder}.") from error


def _settings(corpus: str, reference: str, revision: str, precision: str, options: Options) -> dict[str, object]:
    return {"corpus": corpus, "reference": reference, "model": revision, "precision": precision, **options.model_dump()}


def _build_unless_finished(folder: Path, settings: dict[str, object], build: Callable[[], None]) -> Manifest:
    """A finished atlas is left as it is, if it is the one that was asked for."""
    check_destination(folder)
    if not (folder / layout.MANIFEST).exists():
        with working_in(folder):
            build()
    manifest = read_manifest(folder)
    built = manifest.provenance
    checksums = (manifest.corpus.checksum, manifest.sample.reference_checksum)
    if _settings(*checksums, built.model.revision, built.precision, manifest.options) != settings:
        raise Refusal(f"{folder} already holds a different atlas: choose another folder.")
    shutil.rmtree(folder / WORK, ignore_errors=True)
    return manifest


def build_atlas(
    folder: Path,
    model: FoldingModel,
    corpus: Source,
    options: Options,
    progress: Progress,
    *,
    reference: Source | None = None,
    imported: Mapping[Tap, Dictionary] | None = None,
    folded_in: Path | None = None,
    start_runner: RunnerFactory = IN_THIS_PROCESS,
) -> Manifest:
    """Build, or resume, an atlas of the corpus. Every protein must be within the model's length limit."""
    reference = reference or Source([], [])
    imported = imported or {}
    encoders = {str(tap): hashlib.sha256(one.encoder.numpy().tobytes()).hexdigest() for tap, one in imported.items()}
    options = options.model_copy(update={"imported": encoders})
    checksums = corpus_checksum(corpus.proteins), corpus_checksum(reference.proteins)
    settings = _settings(*checksums, model.info.revision, model.precision, options)

    def build() -> None:
        plan = make_plan(folder, model, corpus.proteins, reference.proteins, options, imported)
        plan = replace(plan, folded_in=folded_in)
        seconds = _announce_estimate(plan, model, progress)
        claim_folder(plan.work, settings)
        first, *rest = STAGES
        context = BuildContext(plan, model)
        with closing(start_runner(context, seconds)) as runner:
            run_stages([first], context, runner, progress)
            for tap, dictionary in imported.items():
                state_samples.store_dictionary(plan, model, tap, dictionary)
            run_stages(rest, context, runner, progress)
        _finish(plan, context, corpus, reference)

    return _build_unless_finished(folder, settings, build)


def index_again(
    folder: Path,
    source: Atlas,
    model: FoldingModel,
    corpus: Source,
    examples: int,
    progress: Progress,
    start_runner: RunnerFactory = IN_THIS_PROCESS,
) -> Manifest:
    """Build, or resume, an atlas of the corpus with everything that was fitted taken from `source`."""
    old = source.manifest
    source.files.check_dictionaries()
    options = old.options.model_copy(update={"examples": examples, "fitted": old.dictionaries_key})
    checksums = corpus_checksum(corpus.proteins), old.sample.reference_checksum
    settings = _settings(*checksums, model.info.revision, model.precision, options)

    def build() -> None:
        plan = plan_indexing(source, folder, model, corpus.proteins, options)
        seconds = _announce_estimate(plan, model, progress)
        claim_folder(plan.work, settings)
        reuse.copy_fitted(source, folder)
        context = BuildContext(plan, model)
        with closing(start_runner(context, seconds)) as runner:
            run_stages(["index"], context, runner, progress)
        protein_index.write_features(plan, protein_index.merge_tallies(plan), reuse.priors(source))
        protein_index.merge_examples(plan)
        reuse.copy_edges(source, folder, corpus.proteins)
        made = {"foldlens": installed_version(), "model": model.info, "precision": model.precision}
        changed = {
            "provenance": old.provenance.model_copy(update=made),
            "options": options,
            "format_version": FORMAT_VERSION,
        }
        old.model_copy(update={"corpus": _describe_corpus(plan, corpus), **changed}).write(folder)

    return _build_unless_finished(folder, settings, build)


def trace_again(
    atlas: Atlas,
    model: FoldingModel,
    reference: list[Protein],
    options: Options,
    progress: Progress,
    start_runner: RunnerFactory = IN_THIS_PROCESS,
) -> Circuit:
    """Add a new table of edges. The atlas shows its old one until the manifest is swapped."""
    folder = atlas.folder
    plan = plan_tracing(atlas, reference, options)
    with working_in(folder):
        traced = corpus_checksum([one.protein for one in plan.traced])
        claim_folder(plan.work, _settings(atlas.manifest.key, traced, model.info.revision, model.precision, options))
        context = BuildContext(plan, model)
        with closing(start_runner(context, 60 * options.edge_minutes)) as runner:
            run_stages(TRACING, context, runner, progress)
        with FileLock(folder / layout.LOCK):
            manifest = read_manifest(folder)
            number = manifest.circuit.number + 1
            found = edge_tests.write_circuit(plan, context.targets, context.edges, context.cases, number)
            manifest.model_copy(update={"circuit": found}).write(folder)
    shutil.rmtree(plan.work, ignore_errors=True)
    return found
