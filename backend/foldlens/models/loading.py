"""From a model's name to the loaded model. One that fails to load is an error, never a switch to another."""

import hashlib
import json
from pathlib import Path

from foldlens.errors import Refusal
from foldlens.files import checksum
from foldlens.models import esmfold
from foldlens.models.checkpoints import hub_file
from foldlens.models.model import FoldingModel
from foldlens.models.products import choose_device, choose_dtype
from foldlens.models.sapling import weights
from foldlens.models.sapling.model import Sapling
from foldlens.results.provenance import ModelInfo


def _folder_revision(folder: Path) -> str:
    files = sorted([*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")])
    if not files:
        raise Refusal(f"{folder} holds no weights (model.safetensors or pytorch_model.bin).")
    return "sha256:" + hashlib.sha256("".join(map(checksum, files)).encode()).hexdigest()


def locate(source: str, revision: str | None) -> tuple[Path, str, str, str]:
    """The model's config file, name, source and revision."""
    if source == "sapling":
        return weights.BUNDLED / "config.json", source, source, _folder_revision(weights.BUNDLED)
    if source in ("esmfold", esmfold.REPOSITORY):
        revision = revision or esmfold.REVISION
        return hub_file(esmfold.REPOSITORY, "config.json", revision), "esmfold", esmfold.REPOSITORY, revision
    if (folder := Path(source).expanduser().resolve()).is_dir():
        # A folder may hold anything, random weights included, so it never passes for one of the named models.
        return folder / "config.json", f"folder:{folder.name}", str(folder), _folder_revision(folder)
    if source.count("/") != 1 or source.startswith(("/", ".", "~")):
        raise Refusal(f"There is no model {source!r}: give esmfold, sapling, a hub id or an existing folder.")
    path = hub_file(source, "config.json", revision)
    return path, source, source, path.parent.name  # The hub's cache names each snapshot after its commit.


def load_model(
    source: str | Path = "esmfold", *, precision: str = "auto", device: str = "auto", revision: str | None = None
) -> FoldingModel:
    """Load `esmfold`, `sapling`, a hub id or a folder. With `revision`, any other weights are refused."""
    where = choose_device(device)
    dtype = choose_dtype(precision, where)
    path, name, source, found = locate(str(source), revision)
    if revision not in (None, found):
        raise Refusal(f"The weights of {name} are revision {found}, not {revision}.")
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot read the config of {name}: {error}") from error
    if config.get("model_type") == "sapling":
        return Sapling(path.parent, name, source, found, where, dtype)
    if not config.get("is_folding_model"):
        raise Refusal(f"{name} has no folding trunk: its config is neither ESMFold's nor Sapling's.")
    info = ModelInfo(
        name=name,
        architecture="esmfold",
        source=source,
        revision=found,
        max_length=esmfold.MAX_LENGTH,
        confidence=f"pLDDT at C-alpha, from {name}",
    )
    return esmfold.EsmFold.load(config, info, where, dtype)
