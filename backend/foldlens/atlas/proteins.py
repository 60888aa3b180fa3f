"""Read an atlas's proteins."""

from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from foldlens.atlas.neighbours import Neighbours, pooling_tap
from foldlens.atlas.tables import Tables, sql_path
from foldlens.errors import NotFound
from foldlens.results.annotation import FoldedProtein, Neighbour, ProteinEntry, RankedFeature
from foldlens.results.features import Page
from foldlens.results.taps import Tap

_STORED_A_TAP = 4


class ProteinReader(Tables):
    def proteins(self, query: str = "", offset: int = 0, limit: int = 50) -> Page[ProteinEntry]:
        """Those whose id and name hold every word of `query`: an exact id first, and then the most confident."""
        words = query.lower().split()
        where = " AND ".join(["true", *["contains(searched, ?)"] * len(words)])
        rows = self._rows(
            f"""SELECT id, name, length, confidence FROM proteins WHERE {where}
            ORDER BY lower(id) <> ?, rowid LIMIT ? OFFSET ?""",
            *words,
            " ".join(words),
            limit,
            offset,
        )
        total = self._rows(f"SELECT count(*) AS total FROM proteins WHERE {where}", *words)[0]["total"]
        return Page[ProteinEntry](items=[ProteinEntry(**row) for row in rows], total=total)

    def sequences(self) -> list[tuple[str, str]]:
        """Each protein's id and sequence."""
        return [(row["id"], row["sequence"]) for row in self._rows("SELECT id, sequence FROM proteins ORDER BY place")]

    def has_protein(self, protein: str) -> bool:
        return bool(self._rows("SELECT 1 FROM proteins WHERE id = ?", protein))

    def protein(self, protein: str) -> FoldedProtein:
        return FoldedProtein(**self._protein_row(protein, "* EXCLUDE pooled"))

    def _entry(self, protein: str) -> dict[str, Any]:
        if not (found := self._rows("SELECT length, filename FROM proteins WHERE id = ?", protein)):
            raise NotFound(f"This atlas has no protein {protein}.")
        return found[0]

    def _protein_row(self, protein: str, columns: str) -> dict[str, Any]:
        shard = sql_path(Path(self._entry(protein)["filename"]))
        return self._rows(f"SELECT {columns} FROM read_parquet(?) WHERE id = ?", shard, protein)[0]

    def features_of(self, protein: str) -> list[RankedFeature]:
        """At each tap, the strongest few of the features that have this protein among their examples."""
        length = self._entry(protein)["length"]
        rows = self._shown(
            f"""SELECT id, track || '.' || block AS tap, track, label, label_origin, label_score, examples.max,
                features.max AS atlas_max, count / if(track = 'pair', ? ** 2, ?) AS prevalence, activations
            FROM read_parquet(?) examples JOIN features ON feature = id WHERE protein = ?
            QUALIFY row_number() OVER (PARTITION BY tap ORDER BY examples.max DESC, id) <= {_STORED_A_TAP}
            ORDER BY track DESC, block, examples.max DESC""",
            length,
            length,
            self._examples,
            protein,
        )
        return [RankedFeature(**row) for row in rows]

    @cached_property
    def _pooled(self) -> tuple[list[dict[str, Any]], Neighbours]:
        table = self._table("SELECT id, name, pooled FROM read_parquet(?)", self._shards)
        codes, sizes = table["pooled"].combine_chunks(), self.manifest.dictionaries
        owners = np.arange(len(table)).repeat(np.diff(codes.offsets))
        size = sizes[str(pooling_tap(map(Tap.parse, sizes)))].features
        neighbours = Neighbours(owners, codes.keys.to_numpy(), codes.items.to_numpy(), size, len(table))
        return table.select(["id", "name"]).to_pylist(), neighbours

    def similar(self, protein: str | Mapping[int, float], limit: int = 10) -> list[Neighbour]:
        """The proteins most like one of the atlas's, or like a pooled code."""
        names, neighbours = self._pooled
        code = self._protein_row(protein, "pooled")["pooled"] if isinstance(protein, str) else protein
        scores = neighbours.similarities(code)
        best = (at for at in np.argsort(-scores, kind="stable") if scores[at] > 0 and names[at]["id"] != protein)
        return [Neighbour(**names[at], similarity=round(scores[at], 3)) for at in islice(best, limit)]
