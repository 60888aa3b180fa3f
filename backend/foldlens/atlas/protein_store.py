"""An atlas's proteins. Each has a *number*, its row over all the shards, by which the examples refer to it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
from jaxtyping import Float

from foldlens.atlas.neighbours import Neighbours, pooling_tap
from foldlens.atlas.protein_documents import protein_document
from foldlens.atlas.records import Neighbour, ProteinEntry, Sketch
from foldlens.atlas.site_transfer import align, transfer
from foldlens.errors import NotFound
from foldlens.features.search_index import SearchIndex
from foldlens.proteins.geometry import CA
from foldlens.proteins.mmcif_writer import to_mmcif, written_atoms
from foldlens.proteins.records import FoldedProtein, Recorded
from foldlens.proteins.sequences import Protein
from foldlens.records import Page
from foldlens.storage import layout
from foldlens.storage.database import Database
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.rows import OnDisk, Row, read_whole, take
from foldlens.storage.stored_atoms import unpack_atoms
from foldlens.taps import Tap

_INDEXED_AT_ONCE = 4096
_HALF_TURN = np.array([1, -1, -1])  # About x.
_SKETCHED_PROTEINS = 4
_SHORTEST_SKETCHED = 80  # A confident helix by itself is not much to look at.


class ProteinStore:
    def __init__(self, folder: AtlasFolder, database: Database) -> None:
        self._database = database
        self._dictionaries = folder.manifest.dictionaries
        self._model = folder.manifest.provenance.model
        self._holds_mmcif = folder.manifest.format_version == 1
        self._pooling_tap = pooling_tap(map(Tap.parse, self._dictionaries))
        self._shards = [
            folder.file(layout.protein_shard(folder.path, shard)) for shard in range(folder.manifest.corpus.shards)
        ]
        database.execute(
            """CREATE TABLE proteins AS SELECT id, name, sequence, length(sequence) AS length,
                round(list_avg(plddt), 1) AS confidence,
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

    @cached_property
    def _numbers_in_any_case(self) -> dict[str, int]:
        return {name.upper(): number for name, number in reversed(self.numbers.items())}

    def _find(self, protein: str) -> int | None:
        """Case counts only between ids that differ in nothing else, as a structure's chains A and a do."""
        return self.numbers[protein] if protein in self.numbers else self._numbers_in_any_case.get(protein.upper())

    def __contains__(self, protein: str) -> bool:
        return self._find(protein) is not None

    def number(self, protein: str) -> int:
        if (number := self._find(protein)) is None:
            raise NotFound(f"This atlas has no protein {protein}.")
        return number

    def at(self, numbers: Sequence[int] | np.ndarray, columns: Iterable[str]) -> list[Row]:
        """Of the columns that are kept in memory: `id`, `name`, `sequence`, `length` and `confidence`."""
        return take(self._table.select(list(columns)), numbers)

    def by_shard(self) -> dict[int, list[str]]:
        """Each shard's proteins, in the order of its rows."""
        shards = self._table.group_by("shard", use_threads=False).aggregate([("id", "list")])
        return dict(zip(shards["shard"].to_pylist(), shards["id_list"].to_pylist(), strict=True))

    def location(self, protein: str) -> tuple[int, int]:
        """Its shard, and its row there."""
        (where,) = self.at([self.number(protein)], ["shard", "line"])
        return where["shard"], where["line"]

    def stored(self, protein: str, columns: Iterable[str]) -> Row:
        """Of any of the columns in its shard."""
        shard, line = self.location(protein)
        return OnDisk(self._shards[shard]).rows([line], list(columns))[0]

    def atoms(self, protein: str) -> Float[np.ndarray, "residues 14 3"]:
        if self._holds_mmcif:
            return written_atoms(**self.stored(protein, ["sequence", "mmcif"]))
        return unpack_atoms(self.stored(protein, ["atoms"])["atoms"])

    def trace(self, protein: str, in_front: Iterable[int] = ()) -> Float[np.ndarray, "residues 3"]:
        """Its Cα about their centre, turned so that x is the fold's longest axis and z its shortest.

        The residues at the positions `in_front` lie, on the whole, toward positive z.
        """
        ca = self.atoms(protein)[:, CA].astype(float)
        ca -= ca.mean(0)
        axes = np.linalg.eigh(ca.T @ ca)[1][:, ::-1]
        # Left-handed axes would draw the fold's mirror image.
        turned: np.ndarray = ca @ (axes * np.sign(np.linalg.det(axes)))
        return turned * _HALF_TURN if sum(turned[position - 1, 2] for position in in_front) < 0 else turned

    def folded(self, protein: str) -> FoldedProtein:
        if self._holds_mmcif:
            return FoldedProtein(**self.stored(protein, FoldedProtein.model_fields))
        row = self.stored(protein, [*FoldedProtein.model_fields.keys() - {"ca", "mmcif"}, "atoms"])
        atoms = unpack_atoms(row.pop("atoms"))
        mmcif = to_mmcif(row["sequence"], atoms, np.array(row["plddt"]), self._model)
        return FoldedProtein(**row, ca=atoms[:, CA].tolist(), mmcif=mmcif)

    def as_input(self, protein: str) -> Protein:
        """One of the atlas's proteins, for the model to run on."""
        (row,) = self.at([self.number(protein)], ["id", "sequence", "name"])
        return Protein(**row)

    @cached_property
    def _by_confidence(self) -> np.ndarray:
        return np.asarray(self._database.column("SELECT number FROM proteins ORDER BY rowid"))

    @cached_property
    def _index(self) -> SearchIndex:
        """Its rows are in order of confidence."""
        batches = self._table.select(["id", "name"]).take(self._by_confidence).to_batches(_INDEXED_AT_ONCE)
        documents = (one for batch in batches for one in map(protein_document, *batch.to_pydict().values()))
        return SearchIndex(documents, len(self._table))

    def _matching(self, query: str) -> np.ndarray:
        found = self._index.search(query)
        numbers = self._by_confidence[found.rows[np.lexsort([found.lengths, -found.points])]]
        exact = self._find(query)
        return np.asarray(numbers if exact is None else np.append(exact, numbers[numbers != exact]))

    def search(self, query: str = "", offset: int = 0, limit: int = 50) -> Page[ProteinEntry]:
        """Those that match every word of `query`: an exact id, then the best match, then the most confident."""
        numbers = self._matching(query.strip()) if query.strip() else self._by_confidence
        entries = [ProteinEntry(**row) for row in self.at(numbers[offset : offset + limit], ProteinEntry.model_fields)]
        return Page[ProteinEntry](items=entries, total=len(numbers))

    def sequences(self, proteins: Iterable[str] | None = None) -> list[tuple[str, str]]:
        """The id and sequence of each protein, or of those of `proteins` that the atlas has."""
        wanted = self.numbers if proteins is None else proteins
        numbers = [self.numbers[name] for name in wanted if name in self.numbers]
        return [(row["id"], row["sequence"]) for row in self.at(numbers, ["id", "sequence"])]

    @cached_property
    def _neighbours(self) -> Neighbours:
        shards = (read_whole(shard, ["pooled"])["pooled"].combine_chunks() for shard in self._shards)
        return Neighbours(shards, self._dictionaries[str(self._pooling_tap)].features)

    def _neighbour(self, number: int, similarity: float, sequence: str, code: Mapping[int, float]) -> Neighbour:
        (row,) = self.at([number], ["id", "name", "sequence"])
        alignment = align(sequence, row["sequence"])
        known = self.stored(row["id"], ["known_sites"])["known_sites"] if alignment else []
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
        row = self.stored(protein, ["id", "sequence", "pooled"])
        found = self.similar_to(row["sequence"], dict(row["pooled"]), limit + 1)
        return [neighbour for neighbour in found if neighbour.id != row["id"]][:limit]

    @cached_property
    def sketches(self) -> list[Sketch]:
        """The most confident folds, each flattened onto its two longest axes."""
        sketches = []
        for entry in sorted(self.search().items, key=lambda one: one.length < _SHORTEST_SKETCHED)[:_SKETCHED_PROTEINS]:
            trace = self.trace(entry.id)[:, :2]
            sketches.append(Sketch(**dict(entry), trace=trace.round(1).tolist()))
        return sketches
