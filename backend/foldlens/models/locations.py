"""From a model's name to its files and revision."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from foldlens.errors import Refusal
from foldlens.files import checksum
from foldlens.models import esmfold
from foldlens.models.checkpoints import hub_file
from foldlens.models.sapling import weights


class ModelLocation(NamedTuple):
    folder: Path
    config: dict[str, Any]
    name: str
    source: str
    revision: str


def _folder_revision(folder: Path) -> str:
    """A revision for a folder of weights, made from their checksums."""
    files = sorted([*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")])
    if not files:
        raise Refusal(f"{folder} holds no weights (model.safetensors or pytorch_model.bin).")
    return "sha256:" + hashlib.sha256("".join(map(checksum, files)).encode()).hexdigest()


def _find(source: str | Path, revision: str | None) -> tuple[Path, str, str, str]:
    """The model's config file, name, source and revision."""
    if source == "sapling":
        return weights.BUNDLED / "config.json", "sapling", "sapling", _folder_revision(weights.BUNDLED)
    if source in ("esmfold", esmfold.REPOSITORY):
        revision = revision or esmfold.REVISION
        return hub_file(esmfold.REPOSITORY, "config.json", revision), "esmfold", esmfold.REPOSITORY, revision
    folder = Path(source).expanduser().resolve()
    if folder.is_dir():
        # A folder may hold anything, random weights included, so it never passes for one of the named models.
        return folder / "config.json", f"folder:{folder.name}", str(folder), _folder_revision(folder)
    if isinstance(source, Path):
        raise Refusal(f"There is no folder {source} to read a model from.")
    if source.count("/") != 1 or source.startswith(("/", ".", "~")):
        raise Refusal(f"There is no model {source!r}: give esmfold, sapling, a hub id or an existing folder.")
    path = hub_file(source, "config.json", revision)
    return path, source, source, path.parent.name  # The hub's cache names each snapshot after its commit.


def locate(source: str | Path, revision: str | None = None) -> ModelLocation:
    """Find a model's files and read its config. If `revision` is given, any other weights are refused.

    A `Path` is always a folder, and is never sent to the hub.
    """
    path, name, source, found = _find(source, revision)
    if revision not in (None, found):
        raise Refusal(f"The weights of {name} are revision {found}, not {revision}.")
    try:
        return ModelLocation(path.parent, json.loads(path.read_bytes()), name, source, found)
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot read the config of {name}: {error}") from error
