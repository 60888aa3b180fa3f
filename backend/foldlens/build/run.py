"""Build an atlas. Each unit of work ends by renaming a file into place, and is skipped if that file is there."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from rich.filesize import decimal
from rich.progress import Progress

from foldlens.atlas import layout
from foldlens.atlas.manifest import Corpus, Manifest, Options, Sample, read_manifest
from foldlens.atlas.reader import Atlas
from foldlens.build import circuit, indexing, labelling, sampling, tracing
from foldlens.build.crew import Crew, best_size
from foldlens.build.estimate import estimate
from foldlens.build.plan import WORK, Plan, make_plan, plan_tracing
from foldlens.build.workshop import Workshop
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.errors import Refusal
from foldlens.files import checksum, claim_folder, require_empty
from foldlens.labels.environment import SOURCES
from foldlens.models.model import FoldingModel
from foldlens.proteins.known import SITE_TYPES
from foldlens.proteins.sequences import Protein, corpus_checksum
from foldlens.results.circuit import Circuit
from foldlens.results.labels import MEASURED
from foldlens.results.provenance import Provenance, installed_version
from foldlens.results.taps import Tap

_SCORERS = {"sapling": "facebook/esm2_t30_150M_UR50D", "esmfold": "facebook/esm2_t33_650M_UR50D"}


class Source(NamedTuple):
    proteins: list[Protein]
    files: list[str]
    refused: int = 0


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but an atlas or an unfinished build."""
    if not (folder / WORK).is_dir() and not (folder / layout.MANIFEST).is_file():
        require_empty(folder)


def _announce(plan: Plan, model: FoldingModel, progress: Progress) -> float:
    seconds, atlas_bytes, work_bytes = estimate(plan, model)
    duration = f"{seconds / 3600:.1f} h" if seconds > 5400 else f"{max(1, round(seconds / 60))} min"
    written = sum(path.stat().st_size for path in plan.folder.rglob("*") if path.is_file())
    progress.console.print(
        f"{sum(map(len, plan.shards)):,} proteins, and {len(plan.sampled):,} to fit on, "
        f"through {model.info.name} ({model.device}, {model.precision}), "
        f"{len(plan.taps)} taps. The whole build should take about {duration} and leave about {decimal(atlas_bytes)}, "
        f"with {decimal(work_bytes)} more while it runs.",
        markup=False,
    )
    if (free := shutil.disk_usage(plan.folder).free) + written < atlas_bytes + work_bytes:
        raise Refusal(
            f"The build needs about {decimal(atlas_bytes + work_bytes)} of disk, and {decimal(free)} is free."
        )
    return seconds


def _run_stages(plan: Plan, crew: Crew, imported: Mapping[Tap, Dictionary]) -> None:
    crew.run(
        "Sampling states",
        {name: len(shard) for name, shard in plan.samples.items()},
        partial(sampling.sample_path, plan),
        Workshop.sample,
    )
    for tap, dictionary in imported.items():
        sampling.store(plan, crew.workshop.model, tap, dictionary)
    crew.run(
        "Training dictionaries",
        {tap: size.steps for tap, size in plan.dictionaries.items()},
        lambda tap: layout.dictionary_folder(plan.folder, tap) / layout.DICTIONARY_CONFIG,
        Workshop.train,
    )
    crew.run(
        "Labelling features",
        {tap: size.features for tap, size in plan.dictionaries.items()},
        partial(labelling.labelled_path, plan),
        Workshop.label,
    )
    crew.run("Fitting detectors", dict.fromkeys(SITE_TYPES, 1), partial(labelling.detector_path, plan), Workshop.detect)
    crew.run(
        "Indexing proteins",
        dict(enumerate(map(len, plan.shards))),
        partial(layout.protein_shard, plan.folder),
        Workshop.index,
    )
    _trace(plan, crew)


def _trace(plan: Plan, crew: Crew) -> None:
    crew.run(
        "Surveying short proteins", tracing.survey_parts(plan), partial(tracing.survey_path, plan), Workshop.survey
    )
    crew.run(
        "Tracing edges",
        dict(enumerate(map(len, crew.workshop.targets.by_protein))),
        partial(tracing.trace_path, plan),
        Workshop.trace,
    )
    crew.run(
        "Ablating edges",
        {protein: len(cases) for protein, cases in crew.workshop.cases.items()},
        partial(circuit.ablation_path, plan),
        Workshop.ablate,
    )


def _describe_sample(plan: Plan, workshop: Workshop, reference: Source) -> Sample:
    sampled = plan.sampled
    return Sample(
        reference_files=reference.files,
        reference_checksum=corpus_checksum(reference.proteins),
        proteins=len(sampled),
        annotated=sum(bool(one.protein.known.covered) for one in sampled),
        experimental=sum(bool(given := one.protein.structure) and given.source == "experiment" for one in sampled),  # type: ignore[union-attr]
        clusters=len({one.cluster for one in sampled}),
        held_out=sum(one.held for one in sampled),
        held_out_clusters=len({one.cluster for one in sampled if one.held}),
        scored_on=SOURCES[workshop.measurements.population.best_source],
    )


def _finish(plan: Plan, workshop: Workshop, corpus: Source, reference: Source) -> None:
    model = workshop.model
    checksums = {
        str(tap): checksum(layout.dictionary_folder(plan.folder, tap) / layout.DICTIONARY_WEIGHTS)
        for tap in plan.dictionaries
    }
    for merge in (indexing.merge_features, indexing.merge_examples):
        merge(plan)
    labelling.merge_labels(plan, checksums)
    Manifest(
        provenance=Provenance(
            foldlens=installed_version(),
            model=model.info,
            recycles=plan.recycles,
            precision=model.precision,
            dictionaries=checksums,
        ),
        corpus=Corpus(
            files=corpus.files,
            checksum=corpus_checksum(corpus.proteins),
            proteins=len(corpus.proteins),
            residues=sum(len(protein.sequence) for protein in corpus.proteins),
            refused=corpus.refused,
            shards=len(plan.shards),
        ),
        sample=_describe_sample(plan, workshop, reference),
        options=plan.options,
        dictionaries={str(tap): dictionary.metadata["foldlens"] for tap, dictionary in workshop.dictionaries.items()},
        labels={str(tap): labelling.summarise(plan, tap) for tap in plan.dictionaries},
        label_sets=[MEASURED],
        scorer=_SCORERS.get(model.info.architecture, model.info.source),
        circuit=circuit.write_circuit(plan, workshop.targets, workshop.edges, workshop.cases, 0),
    ).write(plan.folder)


@contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / WORK / "lock", timeout=0):
            yield
    except Timeout as error:
        raise Refusal(f"Another build is running in {folder}.") from error


def _settings(corpus: str, reference: str, revision: str, precision: str, options: Options) -> dict[str, object]:
    return {"corpus": corpus, "reference": reference, "model": revision, "precision": precision, **options.model_dump()}


def build_atlas(
    folder: Path,
    model: FoldingModel,
    corpus: Source,
    options: Options,
    progress: Progress,
    *,
    reference: Source | None = None,
    imported: Mapping[Tap, Dictionary] | None = None,
    processes: int | None = 1,
) -> Manifest:
    """Build, or resume, an atlas of the corpus. Every protein must be within the model's length limit."""
    check_destination(folder)
    reference, imported = reference or Source([], []), imported or {}
    encoders = {str(tap): hashlib.sha256(one.encoder.numpy().tobytes()).hexdigest() for tap, one in imported.items()}
    options = options.model_copy(update={"imported": encoders})
    checksums = corpus_checksum(corpus.proteins), corpus_checksum(reference.proteins)
    settings = _settings(*checksums, model.info.revision, model.precision, options)
    if not (folder / layout.MANIFEST).exists():
        with _working_in(folder):
            plan = make_plan(folder, model, corpus.proteins, reference.proteins, options, imported)
            seconds = _announce(plan, model, progress)
            claim_folder(plan.work, settings)
            with Crew(plan, model, processes or best_size(model, seconds), progress) as crew:
                _run_stages(plan, crew, imported)
            _finish(plan, crew.workshop, corpus, reference)
    manifest = read_manifest(folder)
    built, checksums = manifest.provenance, (manifest.corpus.checksum, manifest.sample.reference_checksum)
    if _settings(*checksums, built.model.revision, built.precision, manifest.options) != settings:
        raise Refusal(f"{folder} already holds a different atlas: choose another folder.")
    shutil.rmtree(folder / WORK, ignore_errors=True)
    return manifest


def trace_again(
    atlas: Atlas,
    model: FoldingModel,
    reference: list[Protein],
    options: Options,
    progress: Progress,
    processes: int | None = 1,
) -> Circuit:
    """Add a new table of edges. The atlas shows its old one until the manifest is swapped."""
    folder, plan = atlas.folder, plan_tracing(atlas, reference, options)
    with _working_in(folder):
        traced = corpus_checksum([one.protein for one in plan.traced])
        claim_folder(plan.work, _settings(atlas.manifest.key, traced, model.info.revision, model.precision, options))
        with Crew(plan, model, processes or best_size(model, 60 * options.edge_minutes), progress) as crew:
            _trace(plan, crew)
        with FileLock(folder / layout.LOCK):
            manifest, shop = read_manifest(folder), crew.workshop
            found = circuit.write_circuit(plan, shop.targets, shop.edges, shop.cases, manifest.circuit.number + 1)
            manifest.model_copy(update={"circuit": found}).write(folder)
    shutil.rmtree(plan.work, ignore_errors=True)
    return found
