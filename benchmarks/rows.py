"""The look-ups of the row store, beside plain DuckDB and plain pyarrow, on the bundled atlas's files."""

import time

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from benchmarks.timing import header, row
from foldlens.storage import layout
from foldlens.storage.rows import Groups, OnDisk, numbered, read_whole, take

ATLAS = layout.BUNDLED
KEYS = 30
# Examples and edges grow with the features, so they are also timed at about ESMFold's number.
COPIES = 8


def grouped_rows(table, key):
    """Examples and edges stay in memory, with the rows of each key listed."""
    column = table[key].dictionary_encode()
    numbers = {name: number for number, name in enumerate(table[key].unique().to_pylist())}
    groups = Groups(numbered(column, numbers), len(numbers))
    return lambda name: take(table, groups.of(numbers[name]))


def rows_on_disk(paths, key):
    """Evidence and proteins stay on disk, and only where each lies is kept."""
    places = {}
    for path in paths:
        file = OnDisk(path)
        places |= {name: (file, line) for line, name in enumerate(read_whole(path, [key])[key].to_pylist())}

    def look_up(name):
        file, line = places[name]
        return file.rows([line])

    return look_up


def duckdb_indexed(table, key):
    database = duckdb.connect(config={"threads": 1})
    database.from_arrow(table).create("stored")
    database.execute(f"CREATE INDEX by_key ON stored ({key})")
    # Tuples are DuckDB's fastest way out.
    return lambda name: database.execute(f"SELECT * FROM stored WHERE {key} = ?", [name]).fetchall()


def duckdb_on_disk(paths, key):
    database = duckdb.connect(config={"threads": 1})
    database.execute("SET parquet_metadata_cache = true")
    database.read_parquet([str(path) for path in paths]).create_view("stored")
    return lambda name: database.execute(f"SELECT * FROM stored WHERE {key} = ?", [name]).fetchall()


def arrow_filtered(table, key):
    return lambda name: table.filter(pc.equal(table[key], name)).to_pylist()


def arrow_on_disk(paths, key):
    dataset = ds.dataset(paths)
    return lambda name: dataset.to_table(filter=pc.field(key) == name, use_threads=False).to_pylist()


def milliseconds(look_up, names, counts):
    """The median CPU time of a look-up, each of which must find the right number of rows."""
    times = []
    for name in names:
        start = time.process_time()
        found = look_up(name)
        times.append(time.process_time() - start)
        assert len(found) == counts[name]
    return f"{1000 * np.median(times):.2f}"


def compare(title, table, paths, key, ours):
    counts = dict(zip(*(part.to_pylist() for part in table[key].value_counts().flatten()), strict=True))
    names = np.random.default_rng(0).choice(list(counts), KEYS).tolist()
    in_memory = [ours, duckdb_indexed(table, key), arrow_filtered(table, key)]
    on_disk = [duckdb_on_disk(paths, key), arrow_on_disk(paths, key)] if paths else []
    times = [milliseconds(look_up, names, counts) for look_up in in_memory + on_disk]
    row(title, f"{len(table):,}", f"{table.nbytes / 1e6:.0f}", *times, *[""] * (2 - len(on_disk)))


def enlarged(table, key):
    place = table.schema.get_field_index(key)
    renamed = (pc.binary_join_element_wise(table[key], str(copy), "/") for copy in range(COPIES))
    return pa.concat_tables(table.set_column(place, key, names) for names in renamed).combine_chunks()


def main():
    pa.set_cpu_count(1)
    header("look-up", "rows", "MB", "ours", "DuckDB, indexed", "pyarrow, filter", "DuckDB, files", "pyarrow, dataset")
    for title, path, key in [
        ("a feature's examples", ATLAS / layout.EXAMPLES, "feature"),
        ("a feature's edges", layout.edge_set(ATLAS, 0), "target"),
    ]:
        table = read_whole(path)
        compare(title, table, [path], key, grouped_rows(table, key))
        table = enlarged(table, key)
        compare(f"the same, {COPIES} times the features", table, [], key, grouped_rows(table, key))
    for title, paths in [
        ("a feature's evidence", [ATLAS / layout.EVIDENCE]),
        ("one protein", sorted(layout.protein_shard(ATLAS, 0).parent.glob("*.parquet"))),
    ]:
        compare(title, pq.read_table(paths).combine_chunks(), paths, "id", rows_on_disk(paths, "id"))


if __name__ == "__main__":
    main()
