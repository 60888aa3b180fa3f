"""Find a checkpoint on the hub or in a folder, and load all of it or none."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open

from foldlens.download_progress import DownloadBar
from foldlens.errors import Refusal

Pretrained = TypeVar("Pretrained", bound=transformers.PreTrainedModel)

_WHOLE_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _unfetched(repository: str, error: Exception) -> Refusal:
    return Refusal(
        f"Cannot fetch {repository} from huggingface.co. Check the name and your connection: once fetched, a model "
        f"works offline. For a machine that is never online, run `hf download {repository}` on another, and copy its "
        f"~/.cache/huggingface/hub here. ({_first_line(error)})"
    )


def _damage(repository: str, path: Path) -> Refusal | None:
    """The hub's client trusts whatever its cache holds, so a damaged file stays until someone deletes it."""
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            safe_open(path, "pt")
        elif path.suffix == ".bin":
            torch.load(path, map_location="meta", weights_only=True)
    except Exception as error:  # Each parser raises its own types.
        # The name in a snapshot is a link, which the client would only make again, to the same bytes.
        return Refusal(
            f"The cached copy of {repository}'s {path.name} is damaged. Delete {path.resolve()} and try again: it "
            f"will be fetched anew. ({_first_line(error)})"
        )
    return None


def _unloaded(repository: str, revision: str | None, error: Exception) -> Refusal:
    """Why a model of the hub did not load: a damaged file in the cache, a fault with whole files, or the download."""
    with suppress(ValueError):  # The name may not be a repository's.
        if isinstance(config := try_to_load_from_cache(repository, "config.json", revision=revision), str):
            snapshot = Path(config).parent
            for path in filter(Path.is_file, [Path(config), *sorted(snapshot.glob("*model*"))]):
                if damage := _damage(repository, path):
                    return damage
            if any((snapshot / name).is_file() for name in _WHOLE_WEIGHTS):
                return Refusal(f"Cannot load {repository}, though its files have been fetched. ({_first_line(error)})")
    return _unfetched(repository, error)


def hub_file(repository: str, name: str, revision: str | None) -> Path:
    try:
        path = Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # The hub's client raises OSError, ValueError and its HTTP library's own types.
        raise _unfetched(repository, error) from error
    if damage := _damage(repository, path):
        raise damage
    return path


def load_whole(
    kind: type[Pretrained], source: str, revision: str | None, unused: tuple[str, ...] = (), **options: Any
) -> Pretrained:
    """`from_pretrained`, except that a missing, misshapen or unexpected tensor is an error rather than a warning.

    `unused` holds prefixes of the tensors that the caller never reads, which may be there or not.
    """
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    loaded: Any
    try:
        loaded = kind.from_pretrained(
            source,
            revision=revision or "main",
            dtype=torch.float32,
            weights_only=True,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            tqdm_class=DownloadBar,
            **options,
        )
    except Exception as error:  # A damaged file raises whatever its parser does: pickle's, zip's or safetensors' type.
        if not Path(source).is_dir():
            raise _unloaded(source, revision, error) from error
        raise Refusal(f"Cannot load {source}: a folder needs config.json and whole weights. ({error})") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    model: Pretrained = loaded[0]
    report = loaded[1]
    faults = {
        "lacks": sorted(report["missing_keys"]),
        "has the wrong shape for": sorted(name for name, *_ in report["mismatched_keys"]),
        "has unexpected": sorted(report["unexpected_keys"]),
    }
    for fault, found in faults.items():
        if names := [name for name in found if not name.startswith(unused)]:
            raise Refusal(f"The checkpoint {source} {fault} {len(names)} tensor(s): {', '.join(names[:5])}.")
    return model.requires_grad_(False)
