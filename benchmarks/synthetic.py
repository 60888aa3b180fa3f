"""An atlas of ESMFold's shape, filled with the bundled atlas's rows under new ids. It can be read, and nothing more."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from foldlens.storage import layout
from foldlens.storage.manifest import read_manifest

BLOCKS = (0, 12, 24, 36, 47)
SIZES = {"single": 8192, "pair": 4096}
EDGES = 500_000
EXAMPLES = 6


def _with_columns(table: pa.Table, **columns) -> pa.Table:
    for name, column in columns.items():
        table = table.set_column(
            table.schema.get_field_index(name), name, pa.array(column, table.schema.field(name).type)
        )
    return table


def _copy_of(name: str, shard: int) -> str:
    return f"{name}_{shard}" if shard else name


def write_synthetic(folder: Path, proteins: int) -> None:
    bundled = layout.BUNDLED
    random = np.random.default_rng(0)
    manifest = read_manifest(layout.BUNDLED)
    originals = pq.read_table(bundled / "proteins")
    shards = proteins // len(originals)
    (folder / "proteins").mkdir(parents=True)
    for shard in range(shards):
        ids = [_copy_of(name, shard) for name in originals["id"].to_pylist()]
        pq.write_table(_with_columns(originals, id=ids), layout.protein_shard(folder, shard), 4, compression="zstd")

    taps = [f"{track}.{block}" for track in SIZES for block in BLOCKS]
    ids = np.array(sorted(f"{tap}.{index}" for tap in taps for index in range(SIZES[tap.split(".")[0]])))
    tracks, blocks, _ = np.array([name.split(".") for name in ids]).T
    features = pq.read_table(bundled / layout.FEATURES).filter(pc.field("proteins") > 0)
    templates = np.empty(len(ids), object)
    for track in SIZES:
        templates[tracks == track] = random.choice(
            features.filter(pc.field("track") == track)["id"].to_numpy(), (tracks == track).sum()
        )

    def copy_table(path: Path, rows_per_group: int | None = None, **columns) -> None:
        table = pq.read_table(path)
        rows = table.take(pc.index_in(pa.array(templates), table["id"]))
        layout.write_table(folder / path.relative_to(bundled), _with_columns(rows, id=ids, **columns), rows_per_group)

    checksum = manifest.provenance.dictionaries["single.0"]
    copy_table(bundled / layout.FEATURES, block=blocks.astype(int))
    copy_table(layout.label_set(bundled, 0), dictionary=[checksum] * len(ids))
    copy_table(layout.concept_set(bundled, 0))
    copy_table(bundled / layout.EVIDENCE, layout.ROWS_A_GROUP)
    copy_table(
        bundled / layout.MAP,
        similar=[[(other, 0.5) for other in set(others)] for others in random.choice(ids, (len(ids), 15)).tolist()],
    )
    shutil.copyfile(bundled / layout.DETECTORS, folder / layout.DETECTORS)

    examples = pq.read_table(bundled / layout.EXAMPLES)
    rows = examples.take(pc.index_in(pa.array(templates.repeat(EXAMPLES)), examples["feature"]))
    owners = map(_copy_of, rows["protein"].to_pylist(), random.integers(shards, size=len(rows)))
    layout.write_examples(
        folder, _with_columns(rows, feature=ids.repeat(EXAMPLES), protein=list(owners)).to_batches(16_384)
    )

    depth = np.searchsorted(BLOCKS, blocks.astype(int))
    targets = np.sort(random.choice(np.flatnonzero(depth), EDGES))
    sources = np.empty(EDGES, int)
    for level in range(1, len(BLOCKS)):
        sources[depth[targets] == level] = random.choice(
            np.flatnonzero(depth == level - 1), (depth[targets] == level).sum()
        )
    edges = pq.read_table(layout.edge_set(bundled, manifest.circuit.number))
    edges = _with_columns(edges.take(random.integers(len(edges), size=EDGES)), source=ids[sources], target=ids[targets])
    layout.write_table(layout.edge_set(folder, manifest.circuit.number), edges)

    checksums = manifest.provenance.dictionaries | dict.fromkeys(taps, checksum)
    changes = {
        "provenance": manifest.provenance.model_copy(update={"dictionaries": checksums}),
        "corpus": manifest.corpus.model_copy(update={"proteins": proteins, "shards": shards}),
        "dictionaries": dict.fromkeys(taps, manifest.dictionaries["lm.30"]),
    }
    manifest.model_copy(update=changes).write(folder)
