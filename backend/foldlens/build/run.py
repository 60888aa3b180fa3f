"""Build an atlas. Each unit of work ends by renaming a file into place, and is skipped if that file is there."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from rich.filesize import decimal
from rich.progress import Progress

from foldlens.atlas import layout
from foldlens.atlas.manifest import Corpus, Manifest, Options, read_manifest
from foldlens.build import indexing, sampling, tracing
from foldlens.build.estimate import estimate
from foldlens.build.plan import WORK, Plan, corpus_checksum, make_plan
from foldlens.dictionaries.saelens import load_dictionary
from foldlens.errors import Refusal
from foldlens.files import checksum, claim_folder, require_empty, write_text
from foldlens.models.model import FoldingModel
from foldlens.proteins.reading import Reading
from foldlens.results.provenance import Provenance, installed_version

Unit = TypeVar("Unit")


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but an atlas or an unfinished build."""
    if not (folder / WORK).is_dir() and not (folder / layout.MANIFEST).is_file():
        require_empty(folder)


def _stage(
    progress: Progress,
    title: str,
    sizes: Mapping[Unit, int],
    product: Callable[[Unit], Path],
    work: Callable[[Unit, sampling.Advance], None],
) -> None:
    pending = [unit for unit in sizes if not product(unit).exists()]
    total = sum(sizes.values())
    task = progress.add_task(title, total=total, completed=total - sum(sizes[unit] for unit in pending))
    for unit in pending:
        work(unit, partial(progress.advance, task))


def _announce(plan: Plan, model: FoldingModel, progress: Progress) -> None:
    seconds, atlas_bytes, work_bytes = estimate(plan, model)
    duration = f"{seconds / 3600:.1f} h" if seconds > 5400 else f"{max(1, round(seconds / 60))} min"
    written = sum(path.stat().st_size for path in plan.folder.rglob("*") if path.is_file())
    progress.console.print(
        f"{sum(map(len, plan.shards)):,} proteins through {model.info.name} ({model.device}, {model.precision}), "
        f"{len(plan.taps)} taps. The whole build should take about {duration} and leave about {decimal(atlas_bytes)}, "
        f"with {decimal(work_bytes)} more while it runs.",
        markup=False,
    )
    if (free := shutil.disk_usage(plan.folder).free) + written < atlas_bytes + work_bytes:
        raise Refusal(
            f"The build needs about {decimal(atlas_bytes + work_bytes)} of disk, and {decimal(free)} is free."
        )


def _run_stages(plan: Plan, model: FoldingModel, progress: Progress) -> Mapping[str, object]:
    """Returns what each dictionary recorded of its training."""
    folders = {tap: layout.dictionary_folder(plan.folder, tap) for tap in plan.dictionaries}
    _stage(
        progress,
        "Sampling states",
        {name: len(shard) for name, shard in plan.samples.items()},
        partial(sampling.sample_path, plan),
        partial(sampling.sample_shard, plan, model),
    )
    _stage(
        progress,
        "Training dictionaries",
        {tap: size.steps for tap, size in plan.dictionaries.items()},
        lambda tap: folders[tap] / layout.DICTIONARY_CONFIG,
        partial(sampling.train_at, plan, model),
    )
    dictionaries = {tap: load_dictionary(folder).to(model.device) for tap, folder in folders.items()}
    _stage(
        progress,
        "Indexing proteins",
        dict(enumerate(map(len, plan.shards))),
        partial(layout.protein_shard, plan.folder),
        partial(indexing.index_shard, plan, model, dictionaries, indexing.Leaders(plan)),
    )
    targets = tracing.choose_targets(plan, model, dictionaries)
    _stage(
        progress,
        "Tracing edges",
        dict(enumerate(map(len, targets))),
        partial(tracing.trace_path, plan),
        partial(tracing.trace_protein, plan, model, dictionaries, targets),
    )
    for merge in (indexing.merge_features, indexing.merge_examples, tracing.merge_edges):
        merge(plan)
    return {str(tap): dictionary.metadata["foldlens"] for tap, dictionary in dictionaries.items()}


def _build(
    folder: Path, model: FoldingModel, corpus: Reading, files: Sequence[str], options: Options, progress: Progress
) -> None:
    plan = make_plan(folder, model, corpus.proteins, options)
    _announce(plan, model, progress)
    claim_folder(plan.work, _settings(corpus_checksum(corpus.proteins), model.info.revision, model.precision, options))
    trained = _run_stages(plan, model, progress)
    manifest = Manifest(
        provenance=Provenance(
            foldlens=installed_version(),
            model=model.info,
            recycles=plan.recycles,
            precision=model.precision,
            dictionaries={
                str(tap): checksum(layout.dictionary_folder(folder, tap) / layout.DICTIONARY_WEIGHTS)
                for tap in plan.dictionaries
            },
        ),
        corpus=Corpus(
            files=list(files),
            checksum=corpus_checksum(corpus.proteins),
            proteins=len(corpus.proteins),
            residues=sum(len(protein.sequence) for protein in corpus.proteins),
            refused=len(corpus.refused),
            shards=len(plan.shards),
            held_out=sum(len(shard) for name, shard in plan.samples.items() if name.startswith("held")),
        ),
        options=options,
        dictionaries=trained,  # type: ignore[arg-type]
    )
    write_text(folder / layout.MANIFEST, manifest.model_dump_json(indent=2) + "\n")


def _settings(corpus: str, revision: str, precision: str, options: Options) -> dict[str, object]:
    return {"corpus": corpus, "model": revision, "precision": precision, **options.model_dump()}


def build_atlas(
    folder: Path, model: FoldingModel, corpus: Reading, files: Sequence[str], options: Options, progress: Progress
) -> Manifest:
    """Build, or resume, an atlas of `corpus.proteins`, which must be within the model's length limit."""
    check_destination(folder)
    if not (folder / layout.MANIFEST).exists():
        (folder / WORK).mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / WORK / "lock", timeout=0):
                _build(folder, model, corpus, files, options, progress)
        except Timeout as error:
            raise Refusal(f"Another build is running in {folder}.") from error
    manifest = read_manifest(folder)
    built = manifest.provenance
    found = _settings(manifest.corpus.checksum, built.model.revision, built.precision, manifest.options)
    if found != _settings(corpus_checksum(corpus.proteins), model.info.revision, model.precision, options):
        raise Refusal(f"{folder} already holds a different atlas: choose another folder.")
    shutil.rmtree(folder / WORK, ignore_errors=True)
    return manifest
