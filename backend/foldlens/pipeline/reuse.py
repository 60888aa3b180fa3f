"""Index new proteins with another atlas's dictionaries, labels, detectors, edges and studies."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.atlas.atlas import Atlas
from foldlens.files import copy_file
from foldlens.pipeline.protein_index import FeaturePrior
from foldlens.proteins.sequences import Protein
from foldlens.storage import layout
from foldlens.taps import Tap, parse_feature


def copy_fitted(source: Atlas, folder: Path) -> None:
    manifest = source.manifest
    old = source.folder
    paths = [old / name for name in (layout.EVIDENCE, layout.DETECTORS, layout.MAP)]
    if (old / layout.FITTED).exists():
        paths.append(old / layout.FITTED)
    if manifest.heads is not None:
        paths += layout.head_files(old, manifest.heads)
    for tap in map(Tap.parse, manifest.dictionaries):
        paths += [
            layout.dictionary_folder(old, tap) / name for name in (layout.DICTIONARY_WEIGHTS, layout.DICTIONARY_CONFIG)
        ]
    for number in range(len(manifest.label_sets)):
        paths += [layout.label_set(old, number), layout.concept_set(old, number)]
    paths += [layout.study_file(old, name, number) for name, number in manifest.studies.items()]
    for path in paths:
        copy_file(path, folder / path.relative_to(old))


def priors(source: Atlas) -> dict[Tap, FeaturePrior]:
    """The new atlas lists the features that the old one does, since only those have labels."""
    found = {
        Tap.parse(name): FeaturePrior(
            np.zeros(info.features), np.zeros(info.features, int), np.zeros(info.features, bool)
        )
        for name, info in source.manifest.dictionaries.items()
    }
    for row in pq.read_table(source.folder / layout.FEATURES, columns=["id", "max", "clusters"]).to_pylist():
        tap, index = parse_feature(row["id"])
        found[tap].peaks[index] = row["max"]
        found[tap].clusters[index] = row["clusters"]
        found[tap].listed[index] = True
    return found


def copy_edges(source: Atlas, folder: Path, corpus: Sequence[Protein]) -> None:
    """An edge whose example is not in the new corpus gets the target's strongest that is among the source's too."""
    kept = {
        name for name, _ in set(source.proteins.sequences()) & {(protein.id, protein.sequence) for protein in corpus}
    }
    examples = defaultdict(list)
    for feature, protein in zip(
        *pq.read_table(folder / layout.EXAMPLES, columns=["feature", "protein"]).to_pydict().values(), strict=True
    ):
        examples[feature].append(protein)
    number = source.manifest.circuit.number
    edges = pq.read_table(layout.edge_set(source.folder, number))
    shared = [
        old if old in kept else next((protein for protein in examples[last] if protein in examples[first]), None)
        for first, last, old in zip(*edges.select(["source", "target", "example"]).to_pydict().values(), strict=True)
    ]
    column = edges.schema.get_field_index("example")
    layout.write_table(
        layout.edge_set(folder, number), edges.set_column(column, "example", pa.array(shared, pa.string()))
    )
