"""Fit an atlas's heads to annotated proteins, and name its language-model features for what they mark there."""

import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from rich.progress import Progress
from scipy import sparse

from foldlens.atlas.added_tables import add_label_set
from foldlens.atlas.atlas import Atlas
from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.dictionaries.encoder import Encoder
from foldlens.errors import Refusal
from foldlens.files import checksum, write_text
from foldlens.pipeline.language_states import language_states
from foldlens.proteins.sequences import Protein
from foldlens.sites.feature_names import name_features
from foldlens.sites.head import Head, save_heads
from foldlens.sites.head_comparisons import SCORED_FOLDS, HeadComparer
from foldlens.sites.head_fits import fit_region_head, fit_site_head, in_called_regions
from foldlens.sites.head_records import Comparison, Heads, RegionDetector
from foldlens.sites.head_training_set import FOLDS, Reference
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import site_truth
from foldlens.storage import layout
from foldlens.storage.manifest import read_manifest
from foldlens.taps import Tap, parse_feature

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


def _strengths(atlas: Atlas, tap: Tap, dictionary: Dictionary, codes: Sequence[Code]) -> sparse.csr_array:
    """The code, with each activation as a share of its feature's maximum. One that the atlas lacks is silent."""
    scales = np.zeros(dictionary.features, np.float32)
    for feature in atlas.features.by_id(map(tap.feature, range(dictionary.features))).values():
        scales[parse_feature(feature.id)[1]] = 1 / feature.max
    code = sparse.vstack([part.matrix(dictionary.features) for part in codes], "csr")
    return (code * scales).tocsr()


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


def refit(
    atlas: Atlas, encoder: Encoder, tap: Tap, reference: Reference, files: list[str], seed: int, progress: Progress
) -> Heads:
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
    in_region = None
    if known.families:
        weights["regions"], regions, found = fit_region_head(reference, states, known, seed, advance)
        comparisons += comparer.regions(known, found)
        in_region = in_called_regions(reference, known, regions, found)
    weights["sites"], sites, logits = fit_site_head(reference, states, truth, seed, advance, in_region)
    comparisons += comparer.sites(truth, sites, logits)

    named = name_features(reference, known, truth, _strengths(atlas, tap, dictionary, codes))
    rows = [label | {"id": tap.feature(index), "dictionary": owner} for index, label in named.labels.items()]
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
