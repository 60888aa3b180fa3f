"""Where a later stage adds its tables: in the atlas itself, or in a copy of it."""

import shutil
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from foldlens.atlas.atlas import Atlas
from foldlens.errors import Refusal
from foldlens.features.concepts import write_concepts
from foldlens.files import require_empty
from foldlens.storage import layout
from foldlens.storage.manifest import read_manifest


def check_growable(atlas: Atlas, copy: Path | None) -> None:
    """Refuse, before any work, what `growable` could not do."""
    if copy is None:
        if atlas.files.read_only:
            raise Refusal("This atlas is read-only, being bundled or from the hub: give -o DIR, to work on a copy.")
    elif not (copy / layout.MANIFEST).exists():
        require_empty(copy)
    elif read_manifest(copy).key != atlas.manifest.key:
        raise Refusal(f"{copy} already holds a different atlas: choose another folder.")


def growable(atlas: Atlas, copy: Path | None) -> Atlas:
    if copy is None:
        return atlas
    if not (copy / layout.MANIFEST).exists():
        skipped = shutil.ignore_patterns(layout.MANIFEST, ".*")
        shutil.copytree(atlas.folder, copy, ignore=skipped, dirs_exist_ok=True, copy_function=shutil.copyfile)
        atlas.manifest.write(copy)
    return Atlas(copy)


def add_label_set(atlas: Atlas, rows: list[dict[str, Any]]) -> None:
    """The atlas changes only when its manifest is swapped, after the new tables are whole."""
    table = pa.Table.from_pylist(rows, layout.LABEL_SCHEMA)
    folder = atlas.folder
    with FileLock(folder / layout.LOCK):
        manifest = read_manifest(folder)
        number = len(manifest.label_sets)
        if pq.read_table(layout.label_set(folder, number - 1)).equals(table):
            return
        layout.write_table(layout.label_set(folder, number), table)
        grown = manifest.model_copy(update={"label_sets": [*manifest.label_sets, rows[0]["origin"]]})
        write_concepts(folder, number, Atlas(folder).features.leading_labels(number + 1))
        grown.write(folder)
