"""Fit an atlas's heads to annotated proteins, and name its features for what they mark there."""

import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from rich.progress import Progress

from foldlens.atlas.added_tables import add_label_set
from foldlens.atlas.atlas import Atlas
from foldlens.dictionaries.encoder import Encoder
from foldlens.errors import Refusal
from foldlens.files import checksum, write_text
from foldlens.pipeline.annotation_labels import annotation_labels, trunk_labels
from foldlens.pipeline.language_states import language_states
from foldlens.proteins.sequences import Protein
from foldlens.sites.head import Head, save_heads
from foldlens.sites.head_comparisons import SCORED_FOLDS, HeadComparer
from foldlens.sites.head_fits import fit_region_head, fit_site_head, in_called_regions
from foldlens.sites.head_records import Comparison, Heads, RegionDetector
from foldlens.sites.head_training_set import FOLDS, Reference
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import site_truth
from foldlens.storage import layout
from foldlens.storage.manifest import read_manifest
from foldlens.taps import Tap

WORK = ".foldlens-refit"
"""The folder, inside the atlas, that holds the states until the heads are written."""

_FEWEST_CLUSTERS = 20
_ENCODED_TOGETHER = 65_536


def states_folder(atlas: Path, tap: Tap) -> Path:
    return atlas / WORK / str(tap)


def head_tap(atlas: Atlas, name: str | None) -> Tap:
    """The tap that the heads will read: the one named, or else the atlas's largest `lm` dictionary."""
    sizes = {Tap.parse(tap): info.features for tap, info in atlas.manifest.dictionaries.items() if tap.startswith("lm")}
    if not sizes:
        raise Refusal("Heads read an lm tap, and this atlas has none.")
    if name and Tap.parse(name) not in sizes:
        raise Refusal(f"Heads read one of the atlas's lm taps: {', '.join(map(str, sizes))}.")
    return Tap.parse(name) if name else max(sizes, key=sizes.__getitem__)


def annotated_reference(proteins: Sequence[Protein], seed: int) -> Reference:
    """Of those proteins that anything is known about."""
    annotated = [protein for protein in proteins if protein.known.covered or protein.known.also_covered]
    if not annotated:
        raise Refusal("None of these proteins is annotated: give UniProt exports with their features, or --domains.")
    reference = Reference(annotated, seed)
    if (clusters := len(np.unique(reference.clusters))) < _FEWEST_CLUSTERS:
        raise Refusal(
            f"The annotated proteins fall into {clusters} homology cluster(s), and scoring needs {_FEWEST_CLUSTERS}."
        )
    return reference


def _add_heads(folder: Path, weights: Mapping[str, Head], fields: dict[str, Any]) -> Heads:
    """The atlas changes only when its manifest is swapped, after the new files are whole."""
    with FileLock(folder / layout.LOCK):
        manifest = read_manifest(folder)
        number = 0 if manifest.heads is None else manifest.heads + 1
        weights_file, record_file = layout.head_files(folder, number)
        save_heads(weights, weights_file)
        heads = Heads(**fields, weights=checksum(weights_file))
        write_text(record_file, heads.model_dump_json() + "\n")
        manifest.model_copy(update={"heads": number}).write(folder)
    return heads


def trunk_reference(atlas: Atlas, proteins: Sequence[Protein], most: int, seed: int) -> Reference:
    """A random part of the reference, of proteins that the model can fold."""
    if not any(Tap.parse(name).track == "single" for name in atlas.manifest.dictionaries):
        raise Refusal("This atlas has no single tap, so it has no trunk features to name.")
    short = [protein for protein in proteins if len(protein.sequence) <= atlas.model.max_length]
    chosen = np.random.default_rng(seed).permutation(len(short))[:most]
    return annotated_reference([short[index] for index in chosen], seed)


def refit(
    atlas: Atlas,
    encoder: Encoder,
    tap: Tap,
    reference: Reference,
    files: list[str],
    seed: int,
    progress: Progress,
    folded: Reference | None = None,
) -> Heads:
    """The trunk's residue features are named too, on the `folded` proteins, if there are any."""
    dictionary = encoder.dictionaries[tap]
    owner = atlas.manifest.provenance.dictionaries[str(tap)]
    kept = states_folder(atlas.folder, tap)
    task = progress.add_task("Running the language model", total=len(reference.letters))
    sequences = [protein.sequence for protein in reference.proteins]
    states = language_states(kept, encoder.model, tap.block, sequences, partial(progress.advance, task))

    truth = np.concatenate([site_truth(protein) for protein in reference.proteins])
    known = KnownFamilies(reference)
    fits = (FOLDS + 1 + len(SCORED_FOLDS)) * (1 + bool(known.families))
    advance = partial(progress.advance, progress.add_task("Fitting heads", total=fits))
    codes = [
        dictionary.encode(part) for part in progress.track(states.split(_ENCODED_TOGETHER), description="Encoding")
    ]
    comparer = HeadComparer(
        reference, torch.cat([dictionary.decode(code).half().cpu() for code in codes]), seed, advance
    )
    weights = {}
    regions: list[RegionDetector] = []
    comparisons: list[Comparison] = []
    in_region = in_finger = np.zeros(len(truth), bool)
    if known.families:
        weights["regions"], regions, found = fit_region_head(reference, states, known, seed, advance)
        comparisons += comparer.regions(known, found)
        in_region = in_called_regions(reference, known, regions, found)
        in_finger = in_called_regions(reference, known, regions, found, "zinc_finger")
    weights["sites"], sites, logits = fit_site_head(reference, states, truth, seed, advance, in_region, in_finger)
    comparisons += comparer.sites(truth, sites, logits)

    rows, named = annotation_labels(atlas, tap, reference, known, truth, codes)
    if folded:
        rows += trunk_labels(atlas, encoder, folded, progress)
    if rows:
        add_label_set(atlas, rows)
    fields = {
        "tap": str(tap),
        "dictionary": owner,
        "reference_files": files,
        "proteins": len(reference.proteins),
        "residues": len(reference.letters),
        "clusters": len(np.unique(reference.clusters)),
        "sites": sites,
        "regions": regions,
        "comparisons": comparisons,
        "families": known.families,
        "named_families": named.named_families,
        "scored_families": named.scored_families,
    }
    heads = _add_heads(atlas.folder, weights, fields)
    shutil.rmtree(atlas.folder / WORK)
    return heads
