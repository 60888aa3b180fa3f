"""The second pass: fold every protein, encode it, and reduce the codes in memory. No dense state reaches the disk."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.atlas.neighbours import pooling_tap
from foldlens.dictionaries.activations import Firing
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.features.label_records import LIVE_CLUSTERS
from foldlens.features.ranking import pooled
from foldlens.features.tallies import Tally
from foldlens.files import write_arrays
from foldlens.models.fold_records import fields_but_coordinates
from foldlens.pipeline.label_tables import read_labelled
from foldlens.pipeline.plan import Plan
from foldlens.pipeline.state_samples import Advance, ShardFolder
from foldlens.storage import layout
from foldlens.storage.database import sql_path
from foldlens.storage.stored_atoms import pack_atoms
from foldlens.taps import Tap, parse_feature


def _hits_path(plan: Plan, shard: int) -> Path:
    return plan.work / "hits" / f"{shard}.parquet"


def _tally_path(plan: Plan, shard: int) -> Path:
    return plan.work / "tallies" / f"{shard}.npz"


class TopPeaks:
    """Each feature's highest peaks so far. A protein below them can never be an example, so it is not stored."""

    def __init__(self, plan: Plan) -> None:
        self._best = {
            tap: np.zeros((size.features, plan.options.examples), np.float32) for tap, size in plan.dictionaries.items()
        }
        done = [shard for shard in range(len(plan.shards)) if layout.protein_shard(plan.folder, shard).exists()]
        for shard in done:
            hits = pq.read_table(_hits_path(plan, shard), columns=["feature", "max"])
            for feature, peak in zip(*hits.to_pydict().values(), strict=True):
                tap, index = parse_feature(feature)
                row = self._best[tap][index]
                row[row.argmin()] = max(row.min(), peak)

    def admit(self, tap: Tap, peaks: np.ndarray) -> np.ndarray:
        """Record one protein's `peaks`, and return the features for which they are among the highest so far."""
        best = self._best[tap]
        chosen = np.flatnonzero((peaks > 0) & (peaks >= best.min(1)))
        best[chosen, best[chosen].argmin(1)] = peaks[chosen]
        return chosen


def index_shard(
    plan: Plan,
    fold_shard: ShardFolder,
    dictionaries: Mapping[Tap, Dictionary],
    top_peaks: TopPeaks,
    shard: int,
    advance: Advance,
) -> None:
    """Fold and encode one shard's proteins, and write their records, candidate examples and tallies."""
    proteins = plan.shards[shard]
    records = []
    hits = []
    tallies: dict[Tap, Tally] = {}
    for index, fold in fold_shard(proteins):
        record = fields_but_coordinates(proteins[index], fold)
        records.append(record | {"atoms": pack_atoms(fold.atoms.numpy())})
        for tap, dictionary in dictionaries.items():
            firing = Firing(dictionary.encode(fold.states[str(tap)]), dictionary.features)
            if tap == pooling_tap(dictionaries):
                records[-1]["pooled"] = pooled(firing)
            tally = Tally.of(firing, fold.sequence)
            tallies[tap] = tallies[tap] + tally if tap in tallies else tally

            chosen = top_peaks.admit(tap, firing.peaks)
            columns = [
                [tap.feature(feature) for feature in chosen],
                [proteins[index].id] * len(chosen),
                firing.peaks[chosen],
                firing.counts[chosen],
                firing.strongest(chosen),
            ]
            hits.append(pa.table(columns, schema=layout.EXAMPLE_SCHEMA))
        advance()

    layout.write_table(_hits_path(plan, shard), pa.concat_tables(hits))
    sums = {f"{tap} {name}": values for tap in tallies for name, values in asdict(tallies[tap]).items()}
    write_arrays(_tally_path(plan, shard), sums)
    # Written last: this file says that the shard is done.
    layout.write_proteins(plan.folder, shard, pa.Table.from_pylist(records, layout.PROTEIN_SCHEMA))


class FeaturePrior(NamedTuple):
    """What is known of a tap's features apart from the corpus."""

    peaks: np.ndarray
    clusters: np.ndarray
    listed: np.ndarray


def sampled_priors(plan: Plan, totals: Mapping[Tap, Tally]) -> dict[Tap, FeaturePrior]:
    """The priors from the first pass. A feature is listed if it fires in the corpus, or is alive in the reference."""
    priors = {}
    for tap, tally in totals.items():
        peaks, clusters = (column.to_numpy() for column in read_labelled(plan, tap, ["peak", "clusters"]).columns)
        priors[tap] = FeaturePrior(peaks, clusters, (tally.counts > 0) | (clusters >= LIVE_CLUSTERS))
    return priors


def merge_tallies(plan: Plan) -> dict[Tap, Tally]:
    totals: dict[Tap, Tally] = {}
    for shard in range(len(plan.shards)):
        with np.load(_tally_path(plan, shard)) as stored:
            for tap in plan.dictionaries:
                tally = Tally(*(stored[f"{tap} {field.name}"] for field in fields(Tally)))
                totals[tap] = totals[tap] + tally if tap in totals else tally
    return totals


def write_features(plan: Plan, totals: Mapping[Tap, Tally], priors: Mapping[Tap, FeaturePrior]) -> None:
    rows = []
    for tap, tally in totals.items():
        peaks = np.maximum(tally.peaks, priors[tap].peaks)
        clusters = priors[tap].clusters
        for index in np.flatnonzero(priors[tap].listed).tolist():
            row = {"id": tap.feature(index), **tap._asdict(), "max": peaks[index], "clusters": clusters[index]}
            row |= tally.row(index)
            if tap.track != "pair":
                row["separations"] = None
            rows.append(row)
    layout.write_table(plan.folder / layout.FEATURES, pa.Table.from_pylist(rows, layout.FEATURE_SCHEMA))


def write_strongest_examples(atlas: Path, candidates: Sequence[Path], count: int, spill: Path) -> None:
    """Write each feature's strongest examples of those in the `candidates` tables, sorted by feature."""
    with duckdb.connect(config={"temp_directory": str(spill)}) as database:
        rows = database.sql(
            """FROM read_parquet(?) QUALIFY row_number() OVER (PARTITION BY feature ORDER BY max DESC, protein) <= ?
            ORDER BY feature, max DESC, protein""",
            params=[list(map(sql_path, candidates)), count],
        ).to_arrow_reader(16_384)
        layout.write_examples(atlas, rows)


def merge_examples(plan: Plan) -> None:
    hits = [_hits_path(plan, shard) for shard in range(len(plan.shards))]
    write_strongest_examples(plan.folder, hits, plan.options.examples, plan.work / "spill")
