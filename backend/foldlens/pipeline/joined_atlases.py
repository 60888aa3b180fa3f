"""Write one atlas from two: of the same taps and different proteins, or of the same proteins and different taps."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.fitted_proteins import digests_of, read_fitted, write_sketches
from foldlens.atlas.neighbours import pooling_tap
from foldlens.dictionaries.saelens import load_dictionary, save_dictionary
from foldlens.features.feature_map import write_map
from foldlens.files import copy_file
from foldlens.pipeline.language_dictionary import TrainedDictionary
from foldlens.pipeline.plan import WORK
from foldlens.pipeline.protein_index import write_strongest_examples
from foldlens.pipeline.reuse import copy_fitted
from foldlens.storage import layout
from foldlens.storage.manifest import FORMAT_VERSION, Corpus, DictionaryInfo, Manifest
from foldlens.storage.stored_atoms import pack_atoms
from foldlens.taps import Tap, parse_feature


def _shards(atlas: Atlas) -> Iterator[pa.Table]:
    """Its proteins, in today's format."""
    for number, names in sorted(atlas.proteins.by_shard().items()):
        table = pq.read_table(layout.protein_shard(atlas.folder, number))
        if "atoms" not in table.column_names:
            atoms = [pack_atoms(atlas.proteins.atoms(name)) for name in names]
            table = table.append_column("atoms", pa.array(atoms, layout.PROTEIN_SCHEMA.field("atoms").type))
        yield table.select(layout.PROTEIN_SCHEMA.names).cast(layout.PROTEIN_SCHEMA)


def _write_shared_parts(old: Atlas, added: Atlas, folder: Path) -> None:
    copy_fitted(old, folder)
    copy_file(old.files.edge_file(), layout.edge_set(folder, old.manifest.circuit.number))
    examples = [atlas.folder / layout.EXAMPLES for atlas in (old, added)]
    write_strongest_examples(folder, examples, old.manifest.options.examples, folder / WORK / "spill")


def _sites_by_track(atlas: Atlas) -> dict[str, int]:
    """How many sites a feature could have fired at."""
    lengths = np.array([len(sequence) for _, sequence in atlas.proteins.sequences()])
    return {"lm": lengths.sum(), "single": lengths.sum(), "pair": (lengths**2).sum()}


def _features_over_both(old: Atlas, added: Atlas) -> pa.Table:
    """Summed activations are not stored, so shares by residue and separation are weighted by how often each fires."""
    old_sites, added_sites = map(_sites_by_track, (old, added))
    added_rows = {row["id"]: row for row in pq.read_table(added.folder / layout.FEATURES).to_pylist()}
    rows = pq.read_table(old.folder / layout.FEATURES).to_pylist()
    for row in rows:
        other = added_rows[row["id"]]
        sites = [old_sites[row["track"]], added_sites[row["track"]]]
        counts = np.multiply([row["frequency"], other["frequency"]], sites)
        row["max"] = max(row["max"], other["max"])
        row["proteins"] += other["proteins"]
        row["frequency"] = counts.sum() / sum(sites)
        for shares in ("residues", "separations"):
            if row[shares] and counts.any():
                row[shares] = np.average([row[shares], other[shares]], 0, counts).round(3)
    return pa.Table.from_pylist(rows, layout.FEATURE_SCHEMA)


def _both_corpora(old: Corpus, added: Corpus) -> Corpus:
    return Corpus(
        files=old.files + added.files,
        checksum=hashlib.sha256((old.checksum + added.checksum).encode()).hexdigest(),
        proteins=old.proteins + added.proteins,
        residues=old.residues + added.residues,
        refused=old.refused + added.refused,
        shards=old.shards + added.shards,
    )


def join_proteins(old: Atlas, added: Atlas, folder: Path) -> Manifest:
    _write_shared_parts(old, added, folder)
    for number, table in enumerate(chain(_shards(old), _shards(added))):
        layout.write_proteins(folder, number, table)
    for path in old.findings.folder.glob("*.parquet"):
        copy_file(path, folder / path.relative_to(old.folder))
    layout.write_table(folder / layout.FEATURES, _features_over_both(old, added))
    corpus = _both_corpora(old.manifest.corpus, added.manifest.corpus)
    manifest = old.manifest.model_copy(update={"corpus": corpus, "format_version": FORMAT_VERSION})
    manifest.write(folder)
    return manifest


def _rows_of_both(one: Path, other: Path) -> pa.Table:
    return pa.concat_tables([pq.read_table(one), pq.read_table(other)], promote_options="permissive")


def _with_peaks(features: pa.Table, peaks: np.ndarray) -> pa.Table:
    indices = [parse_feature(name)[1] for name in features["id"].to_pylist()]
    highest = np.maximum(features["max"], peaks[indices])
    return features.set_column(features.schema.get_field_index("max"), "max", pa.array(highest))


def _join_feature_tables(old: Atlas, added: Atlas, folder: Path, trained: TrainedDictionary | None) -> None:
    def both(name: str | Path) -> pa.Table:
        return _rows_of_both(old.folder / name, added.folder / name)

    measured = layout.label_set(Path(), 0)
    features = pq.read_table(added.folder / layout.FEATURES)
    if trained:
        features = _with_peaks(features, trained.peaks)
    old_features = pq.read_table(old.folder / layout.FEATURES)
    layout.write_table(folder / layout.FEATURES, pa.concat_tables([old_features, features]))
    layout.write_table(folder / measured, both(measured).sort_by("id"))
    layout.write_table(folder / layout.EVIDENCE, both(layout.EVIDENCE).sort_by("id"), layout.ROWS_A_GROUP)
    for number in range(len(old.manifest.label_sets)):
        concepts = _rows_of_both(layout.concept_set(old.folder, number), layout.concept_set(added.folder, 0))
        layout.write_table(layout.concept_set(folder, number), concepts)


def _write_pooled_anew(old: Atlas, added: Atlas, folder: Path) -> None:
    """The old proteins, with the codes of the added tap to find their relatives by."""
    pooled = pa.concat_tables(table.select(["id", "pooled"]) for table in _shards(added))
    row_of = {protein: row for row, protein in enumerate(pooled["id"].to_pylist())}
    for number, table in enumerate(_shards(old)):
        codes = pooled["pooled"].take([row_of[protein] for protein in table["id"].to_pylist()])
        layout.write_proteins(folder, number, table.set_column(table.schema.get_field_index("pooled"), "pooled", codes))


def join_tap(
    old: Atlas, added: Atlas, folder: Path, trained: TrainedDictionary | None, trained_on: Sequence[str]
) -> Manifest:
    """`trained` is the added dictionary if it was trained before its atlas was built, and so knows its own history."""
    (tap,) = map(Tap.parse, added.manifest.dictionaries)
    taps = [*map(Tap.parse, old.manifest.dictionaries), tap]
    _write_shared_parts(old, added, folder)
    _join_feature_tables(old, added, folder, trained)
    if pooling_tap(taps) == tap:
        _write_pooled_anew(old, added, folder)
    else:
        for number, table in enumerate(_shards(old)):
            layout.write_proteins(folder, number, table)

    dictionary = load_dictionary(layout.dictionary_folder(added.folder, tap))
    if trained:
        history = trained.dictionary.metadata["foldlens"]
        dictionary = replace(dictionary, metadata=dictionary.metadata | {"foldlens": history})
    save_dictionary(dictionary, layout.dictionary_folder(folder, tap))
    write_map(folder, {one: load_dictionary(layout.dictionary_folder(folder, one)) for one in taps})
    # Without the old sketches, a table of the new ones alone would pass for the whole.
    if (sketches := read_fitted(old.folder)) is not None:
        new = digests_of(trained_on) if trained else read_fitted(added.folder) or []
        write_sketches(folder, [*new, *sketches])  # Of two for one protein, the later is kept.

    before = old.manifest
    checksums = before.provenance.dictionaries | added.manifest.provenance.dictionaries
    manifest = before.model_copy(
        update={
            "format_version": FORMAT_VERSION,
            "provenance": before.provenance.model_copy(update={"dictionaries": checksums}),
            "dictionaries": before.dictionaries | {str(tap): DictionaryInfo(**dictionary.metadata["foldlens"])},
            "labels": before.labels | added.manifest.labels,
        }
    )
    manifest.write(folder)
    return manifest
