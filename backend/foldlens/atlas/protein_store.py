"""An atlas's proteins. Each has a *number*, its row over all the shards, by which the examples refer to it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from foldlens.atlas.neighbours import Neighbours, pooling_tap
from foldlens.atlas.records import Neighbour, ProteinEntry, Sketch
from foldlens.atlas.site_transfer import align, transfer
from foldlens.errors import NotFound
from foldlens.proteins.records import FoldedProtein, Recorded
from foldlens.proteins.sequences import Protein
from foldlens.records import Page
from foldlens.storage import layout
from foldlens.storage.database import Database
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.rows import OnDisk, Row, read_whole, take
from foldlens.taps import Tap

_SKETCHED_PROTEINS = 4
_SHORTEST_SKETCHED = 80  # A confident helix by itself is not much to look at.


class ProteinStore:
    def __init__(self, folder: AtlasFolder, database: Database) -> None:
        self._database = database
        self._dictionaries = folder.manifest.dictionaries
        self._pooling_tap = pooling_tap(map(Tap.parse, self._dictionaries))
        self._shards = [
            folder.file(layout.protein_shard(folder.path, shard)) for shard in range(folder.manifest.corpus.shards)
        ]
        database.execute(
            """CREATE TABLE proteins AS SELECT id, name, sequence, length(sequence) AS length,
                round(list_avg(plddt), 1) AS confidence, lower(id || ' ' || name) AS searched,
                file_index::INT AS shard, file_row_number AS line,
                row_number() OVER (ORDER BY file_index, file_row_number) - 1 AS number
            FROM read_parquet(?) ORDER BY confidence DESC, id""",
            self._shards,
        )

    @cached_property
    def _table(self) -> pa.Table:
        return self._database.table("FROM proteins ORDER BY number").combine_chunks()

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._table["id"].to_pylist())}

    def __contains__(self, protein: str) -> bool:
        return protein in self.numbers

    def number(self, protein: str) -> int:
        if protein not in self:
            raise NotFound(f"This atlas has no protein {protein}.")
        return self.numbers[protein]

    def at(self, numbers: Sequence[int] | np.ndarray, columns: Iterable[str]) -> list[Row]:
        """Of the columns that are kept in memory: `id`, `name`, `sequence`, `length` and `confidence`."""
        return take(self._table.select(list(columns)), numbers)

    def _stored(self, protein: str, columns: Iterable[str]) -> Row:
        """Of any of the columns in its shard."""
        (where,) = self.at([self.number(protein)], ["shard", "line"])
        return OnDisk(self._shards[where["shard"]]).rows([where["line"]], list(columns))[0]

    def folded(self, protein: str) -> FoldedProtein:
        return FoldedProtein(**self._stored(protein, FoldedProtein.model_fields))

    def as_input(self, protein: str) -> Protein:
        """One of the atlas's proteins, for the model to run on."""
        (row,) = self.at([self.number(protein)], ["id", "sequence", "name"])
        return Protein(**row)

    def search(self, query: str = "", offset: int = 0, limit: int = 50) -> Page[ProteinEntry]:
        """Those whose id and name hold every word of `query`: an exact id, then whole words, then by confidence."""
        words = query.lower().split()
        holds = " AND ".join(["true", *["contains(searched, ?)"] * len(words)])
        whole = " AND ".join(["true", *["regexp_matches(searched, '\\b' || regexp_escape(?) || '\\b')"] * len(words)])
        rows = self._database.table(f"SELECT number, {whole} AS whole FROM proteins WHERE {holds}", *words, *words)
        found = np.asarray(rows["number"])[np.argsort(~np.asarray(rows["whole"], bool), kind="stable")]
        exact = found == self.numbers.get(query.strip(), self.numbers.get(query.strip().upper()))
        numbers = np.concatenate([found[exact], found[~exact]])[offset : offset + limit]
        entries = [ProteinEntry(**row) for row in self.at(numbers, ProteinEntry.model_fields)]
        return Page[ProteinEntry](items=entries, total=len(found))

    def sequences(self, proteins: Iterable[str] | None = None) -> list[tuple[str, str]]:
        """The id and sequence of each protein, or of those of `proteins` that the atlas has."""
        numbers = [self.numbers[name] for name in (self.numbers if proteins is None else proteins) if name in self]
        return [(row["id"], row["sequence"]) for row in self.at(numbers, ["id", "sequence"])]

    @cached_property
    def _neighbours(self) -> Neighbours:
        shards = (read_whole(shard, ["pooled"])["pooled"].combine_chunks() for shard in self._shards)
        return Neighbours(shards, self._dictionaries[str(self._pooling_tap)].features)

    def _neighbour(self, number: int, similarity: float, sequence: str, code: Mapping[int, float]) -> Neighbour:
        (row,) = self.at([number], ["id", "name", "sequence"])
        alignment = align(sequence, row["sequence"])
        known = self._stored(row["id"], ["known_sites"])["known_sites"] if alignment else []
        return Neighbour(
            id=row["id"],
            name=row["name"],
            similarity=round(similarity, 3),
            shared_features=list(map(self._pooling_tap.feature, self._neighbours.shared(code, number))),
            alignment=alignment,
            transferred=transfer(alignment, [Recorded(**site) for site in known]) if alignment else [],
        )

    def similar_to(self, sequence: str, code: Mapping[int, float], limit: int = 10) -> list[Neighbour]:
        """The proteins most like one that has this sequence and pooled code."""
        return [self._neighbour(*found, sequence, code) for found in self._neighbours.nearest(code, limit)]

    def similar(self, protein: str, limit: int = 10) -> list[Neighbour]:
        """The others that are most like one of the atlas's."""
        row = self._stored(protein, ["sequence", "pooled"])
        found = self.similar_to(row["sequence"], dict(row["pooled"]), limit + 1)
        return [neighbour for neighbour in found if neighbour.id != protein][:limit]

    @cached_property
    def sketches(self) -> list[Sketch]:
        """The most confident folds, each flattened onto its two longest axes."""
        sketches = []
        for entry in sorted(self.search().items, key=lambda one: one.length < _SHORTEST_SKETCHED)[:_SKETCHED_PROTEINS]:
            ca = np.array(self._stored(entry.id, ["ca"])["ca"])
            ca -= ca.mean(0)
            trace = ca @ np.linalg.eigh(ca.T @ ca)[1][:, :0:-1]
            sketches.append(Sketch(**dict(entry), trace=trace.round(1).tolist()))
        return sketches
