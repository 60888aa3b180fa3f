"""The regions, sites and notable features of an atlas's own proteins, stored so that they need no model."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from foldlens.atlas.protein_store import ProteinStore
from foldlens.atlas.records import Findings
from foldlens.features.store import FeatureStore
from foldlens.sites.records import Region, Site
from foldlens.storage import layout
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.rows import OnDisk, Row, read_whole
from foldlens.taps import parse_feature


class FindingStore:
    def __init__(self, folder: AtlasFolder, features: FeatureStore, proteins: ProteinStore) -> None:
        self._features = features
        self._proteins = proteins
        self._shards = folder.manifest.corpus.shards
        self.folder = layout.findings_folder(folder.path, folder.manifest.callers_key)

    def file(self, shard: int) -> Path:
        """Its rows are in the order of that shard's proteins. An atlas need not have it."""
        return self.folder / f"{shard:05}.parquet"

    def _labelled(self, calls: Sequence[Row]) -> list[Row]:
        """Labels are not stored with a call, so that a later label or an edit shows there too."""
        labels = self._features.shown_labels([cause["id"] for call in calls for cause in call["features"]])
        return [
            call | {"features": [cause | {"label": labels[cause["id"]]} for cause in call["features"]]}
            for call in calls
        ]

    def of(self, protein: str) -> Findings | None:
        """None if the atlas has not stored this protein's."""
        shard, line = self._proteins.location(protein)
        if not self.file(shard).is_file():
            return None
        (row,) = OnDisk(self.file(shard)).rows([line])
        for feature in row["notable"]:
            tap, _ = parse_feature(feature["id"])
            feature |= {"tap": str(tap), "track": tap.track}
        return Findings(
            regions=[Region(**region) for region in self._labelled(row["regions"])],
            sites=[Site(**site) for site in self._labelled(row["sites"])],
            notable=self._features.ranked(row["notable"]),
        )

    def calls(self, most_proteins: int) -> pa.Table:
        """The `id`, `regions` and `sites` of about so many proteins, from the longest down, to choose examples from."""
        columns = ["id", "regions", "sites"]
        tables = [layout.FINDING_SCHEMA.empty_table().select(columns)]
        for path in map(self.file, reversed(range(self._shards))):
            if sum(map(len, tables)) < most_proteins and path.is_file():
                tables.append(read_whole(path, columns))
        return pa.concat_tables(tables)
