"""Find an atlas's folder: the bundled one, one on disk, or a download from a Hugging Face repository."""

import os
import re
import tempfile
from pathlib import Path

from foldlens.errors import Refusal
from foldlens.settings import Settings
from foldlens.storage import layout

_REPOSITORY = re.compile(r"(?P<prefix>hf:/*)?(?P<name>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>\w[\w.-]*))?", re.ASCII)
_FILES = ["*.json", "*.parquet", "*.safetensors"]


def _downloads() -> Path:
    return Settings().home.expanduser().resolve() / "atlases"


def _download(name: str, revision: str | None) -> Path:
    """Each commit gets a folder of its own, which appears whole. A newer one never changes an atlas that is open."""
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        # This alone asks the hub, and it answers from the hub's cache when offline.
        commit = Path(hf_hub_download(name, layout.MANIFEST, repo_type="dataset", revision=revision)).parent.name
        if not (folder := _downloads() / commit / name).exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as work:
                fetched = Path(work, "atlas")
                snapshot_download(name, repo_type="dataset", revision=commit, local_dir=fetched, allow_patterns=_FILES)
                if not folder.exists():
                    fetched.rename(folder)
    except Exception as error:  # The hub's client raises OSError, ValueError and its HTTP library's own types.
        raise Refusal(
            f"There is no folder {name}, and no atlas could be fetched from the Hugging Face dataset of that name. "
            f"Check the name and your connection. ({error})"
        ) from error
    return folder


def atlas_folder(given: str | Path | None) -> Path:
    """`OWNER/NAME` is a repository only if there is no folder `OWNER`: a mistyped path is not sent to the hub."""
    if given is None or (str(given) == "bundled" and not os.path.exists(given)):
        return layout.BUNDLED
    found = _REPOSITORY.fullmatch(Path(given).as_posix())
    if found and (found["prefix"] or not os.path.exists(found["name"].partition("/")[0])):
        return _download(found["name"], found["revision"])
    return Path(given).expanduser().resolve()


def is_read_only(folder: Path) -> bool:
    return folder == layout.BUNDLED or folder.is_relative_to(_downloads())
