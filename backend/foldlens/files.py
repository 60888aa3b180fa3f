"""Files that appear whole or not at all."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from foldlens.errors import Refusal


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary name to write to; it becomes `path` once the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.unlink(missing_ok=True)  # A killed run may have left one, with another mode.
        partial.touch()
        mode = partial.stat().st_mode
        yield partial
        partial.chmod(mode)  # safetensors makes its files private, which would lock a lab out of a shared atlas.
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, **arrays)


def checksum(path: Path) -> str:
    """The file's SHA-256, in hex."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def copy_file(source: Path, target: Path) -> None:
    with atomic(target) as partial:
        shutil.copyfile(source, partial)


def claim_folder(folder: Path, settings: dict[str, Any]) -> None:
    """Record what a resumable job in `folder` is for, and refuse to continue it with other settings."""
    path = folder / "settings.json"
    wanted = json.loads(json.dumps(settings))  # As they will read back, with tuples turned into lists.
    if not path.exists():
        write_text(path, json.dumps(wanted, indent=2))
    found = json.loads(path.read_bytes())
    if changed := sorted(key for key in wanted | found if wanted.get(key) != found.get(key)):
        raise Refusal(
            f"{folder} holds unfinished work with a different {', '.join(changed)}. "
            "Repeat the first command to resume it, or choose another folder."
        )


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder} already holds other files: choose a new or empty folder.")


def require_new(path: Path) -> None:
    if path.exists():
        raise Refusal(f"{path} already exists: choose a new name.")
