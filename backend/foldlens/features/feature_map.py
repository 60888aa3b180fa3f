"""Each listed feature's nearest others, and its place on its track's map."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.similarity import compare_decoders
from foldlens.storage import layout
from foldlens.taps import Tap, parse_feature


def write_map(folder: Path, dictionaries: Mapping[Tap, Dictionary]) -> None:
    tracks: dict[str, dict[Tap, list[int]]] = defaultdict(lambda: defaultdict(list))
    feature_ids = pq.read_table(folder / layout.FEATURES, columns=["id"])["id"].to_pylist()
    for tap, index in map(parse_feature, feature_ids):
        tracks[tap.track][tap].append(index)

    rows = []
    for listed in tracks.values():
        names = [tap.feature(index) for tap, indices in listed.items() for index in indices]
        found = compare_decoders([dictionaries[tap].W_dec[indices] for tap, indices in listed.items()])
        for name, others, cosines, (x, y) in zip(names, *(part.tolist() for part in found), strict=True):
            alike = [(names[other], round(value, 2)) for other, value in zip(others, cosines, strict=True) if value > 0]
            rows.append({"id": name, "x": round(x, 3), "y": round(y, 3), "similar": alike})
    layout.write_table(folder / layout.MAP, pa.Table.from_pylist(rows, layout.MAP_SCHEMA))
