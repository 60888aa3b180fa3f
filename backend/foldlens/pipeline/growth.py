"""Make a larger atlas from a finished one, with more proteins or with another tap.

The new part is built as a small atlas of its own, in the work folder, so it resumes and shares out as any build does.
Its tables are then joined to the old one's. The old atlas is only read.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.progress import Progress

from foldlens.atlas.atlas import Atlas
from foldlens.dictionaries.saelens import load_dictionary, save_dictionary
from foldlens.errors import Refusal
from foldlens.files import claim_folder, write_arrays
from foldlens.models.model import FoldingModel
from foldlens.pipeline import joined_atlases, refit
from foldlens.pipeline.build import Source, build_atlas, check_destination, index_again, working_in
from foldlens.pipeline.language_dictionary import TrainedDictionary, train_language_dictionary
from foldlens.pipeline.plan import WORK
from foldlens.pipeline.runners import IN_THIS_PROCESS, RunnerFactory
from foldlens.proteins.sequences import Protein, corpus_checksum
from foldlens.storage import layout
from foldlens.storage.manifest import Manifest, Options
from foldlens.taps import Tap


def check_new_folder(folder: Path) -> None:
    check_destination(folder)
    if (folder / layout.MANIFEST).exists():
        raise Refusal(f"{folder} already holds a finished atlas: choose another folder.")


def not_yet_held(atlas: Atlas, proteins: Sequence[Protein]) -> list[Protein]:
    """An id must keep its meaning, since links and stored jobs name proteins by it."""
    held = dict(atlas.proteins.sequences(protein.id for protein in proteins))
    for protein in proteins:
        if held.get(protein.id, protein.sequence) != protein.sequence:
            raise Refusal(f"The atlas already has a {protein.id}, with another sequence: give the new one another id.")
    if len(held) == len(proteins):
        raise Refusal("The atlas already has all of these proteins.")
    return [protein for protein in proteins if protein.id not in held]


def add_proteins(
    folder: Path,
    source: Atlas,
    model: FoldingModel,
    corpus: Source,
    progress: Progress,
    start_runner: RunnerFactory = IN_THIS_PROCESS,
) -> Manifest:
    """Only the new proteins are folded."""
    check_new_folder(folder)
    corpus = corpus._replace(proteins=not_yet_held(source, corpus.proteins))
    work = folder / WORK
    with working_in(folder):
        claim_folder(work, {"atlas": source.manifest.key, "proteins": corpus_checksum(corpus.proteins)})
        index_again(work / "added", source, model, corpus, source.manifest.options.examples, progress, start_runner)
        manifest = joined_atlases.join_proteins(source, Atlas(work / "added"), folder)
    shutil.rmtree(work, ignore_errors=True)
    return manifest


def _language_dictionary(
    folder: Path, model: FoldingModel, tap: Tap, sequences: Sequence[str], options: Options, progress: Progress
) -> TrainedDictionary:
    """A resumed run reads the one that it has trained. The states lie where `refit` looks for them."""
    saved = folder / WORK / "dictionary"
    if not (saved / layout.DICTIONARY_CONFIG).exists():
        states = refit.states_folder(folder, tap)
        dictionary, peaks = train_language_dictionary(states, model, tap, sequences, options, progress)
        write_arrays(saved / "peaks.npz", {"peaks": peaks})
        save_dictionary(dictionary, saved)
    with np.load(saved / "peaks.npz") as arrays:
        return TrainedDictionary(load_dictionary(saved), arrays["peaks"])


def add_tap(
    folder: Path,
    source: Atlas,
    model: FoldingModel,
    tap: Tap,
    options: Options,
    progress: Progress,
    *,
    reference: Source,
    fit_on: Sequence[Protein] = (),
    keep_states: bool = False,
    start_runner: RunnerFactory = IN_THIS_PROCESS,
) -> Manifest:
    """With `fit_on`, an `lm` tap's dictionary is trained on those proteins alone, and they are not folded.

    Nor are the atlas's own, for an `lm` tap: its labels are measured on the folds that the atlas holds.
    """
    check_new_folder(folder)
    old = source.manifest
    if str(tap) in old.dictionaries:
        raise Refusal(f"The atlas already has {tap}. Users' edits and results name its features, so it stays as it is.")
    if fit_on and tap.track != "lm":
        raise Refusal(f"--fit-on is for lm taps. The states at {tap} need folds: give those proteins as --reference.")
    source.files.check_dictionaries()
    as_before = {"recycles": old.provenance.recycles, "examples": old.options.examples}
    options = options.model_copy(update={"taps": [str(tap)], "edge_minutes": 0, **as_before})
    corpus = Source([Protein(*row) for row in source.proteins.sequences()], old.corpus.files)
    sequences = list(dict.fromkeys(protein.sequence for protein in fit_on))
    work = folder / WORK

    with working_in(folder):
        claim_folder(work, {"atlas": old.key, "fit_on": corpus_checksum(fit_on), **options.model_dump()})
        trained = _language_dictionary(folder, model, tap, sequences, options, progress) if fit_on else None
        imported = {tap: trained.dictionary} if trained else {}
        added = work / "added"
        build_atlas(
            added,
            model,
            corpus,
            options,
            progress,
            reference=reference,
            imported=imported,
            folded_in=source.folder if tap.track == "lm" else None,
            start_runner=start_runner,
        )
        manifest = joined_atlases.join_tap(source, Atlas(added), folder, trained, sequences)
    shutil.rmtree(work, ignore_errors=True)
    if not keep_states:
        shutil.rmtree(folder / refit.WORK, ignore_errors=True)
    return manifest
