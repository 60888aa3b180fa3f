"""TopK dictionaries that were trained elsewhere, in the layouts of SAELens, sparsify and Biohub.

On another model or layer a dictionary still gives codes, and they mean nothing. So the user names both, and whatever
the files say of them must agree.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.saelens import existing_folder
from foldlens.errors import Refusal
from foldlens.models.model import FoldingModel
from foldlens.storage.layout import DICTIONARY_WEIGHTS
from foldlens.taps import Tap


def _config_and_tensors(folder: Path, config: str, weights: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    tensors = {name: tensor.float() for name, tensor in load_file(folder / weights).items()}
    return json.loads((folder / config).read_bytes()), tensors


def _require(holds: object, cause: str) -> None:
    if not holds:
        raise ValueError(cause)


def _check_hook(hook: str, tap: Tap, model: FoldingModel) -> None:
    """Our own hooks are taps. Others name a block, whose output is the layer after its number."""
    if block := re.search(r"(?:layers?|blocks)\.(\d+)(.*)", hook):
        _require(block[2] in ("", ".hook_resid_pre", ".hook_resid_post"), f"{hook} is not a layer's residual stream")
        hook = f"lm.{int(block[1]) + (block[2] != '.hook_resid_pre')}"
        _require(hook != f"lm.{model.layers}", "it reads the last block before the final norm, which is no tap")
    _require(hook == str(tap) or not re.fullmatch(r"(single|pair|lm)\.\d+", hook), f"it was trained on {hook}")


def _read_saelens(folder: Path, tap: Tap, model: FoldingModel) -> Dictionary:
    config, tensors = _config_and_tensors(folder, "cfg.json", DICTIONARY_WEIGHTS)
    metadata = config.get("metadata") or {}
    standardised = bool(metadata.get("standardised"))
    _require(config["architecture"] == "topk", "it is not a TopK dictionary")
    _require(standardised or config.get("normalize_activations", "none") == "none", "it normalises its input")
    names = {model.info.name, model.info.source, model.info.source.rpartition("/")[2], None}
    _require(metadata.get("model_name") in names, f"it was trained on {metadata.get('model_name')}")
    _require(metadata.get("model_revision") in (None, model.info.revision), "it was trained on other weights")
    _check_hook(metadata.get("hook_name") or "", tap, model)
    encoder = tensors["W_enc"].T
    bias = tensors["b_enc"]
    decoder = tensors["W_dec"]
    mean = tensors["b_dec"]
    if not config.get("apply_b_dec_to_input", True):
        bias = bias + encoder @ mean
    if config.get("rescale_acts_by_decoder_norm"):
        norms = decoder.norm(dim=1, keepdim=True)
        encoder = encoder * norms
        bias = bias * norms[:, 0]
        decoder = decoder / norms
    return Dictionary(encoder.contiguous(), bias, decoder, mean, config["k"], standardised=standardised)


def _read_sparsify(folder: Path, tap: Tap, model: FoldingModel) -> Dictionary:
    config, tensors = _config_and_tensors(folder, "cfg.json", "sae.safetensors")
    _require(config.get("activation", "topk") == "topk", "it is not a TopK dictionary")
    _require(not (config.get("transcode") or config.get("skip_connection")), "it is a transcoder")
    _check_hook(folder.resolve().name, tap, model)
    return Dictionary(
        tensors["encoder.weight"], tensors["encoder.bias"], tensors["W_dec"], tensors["b_dec"], config["k"]
    )


def _read_biohub(folder: Path, tap: Tap, _: FoldingModel) -> Dictionary:
    config, tensors = _config_and_tensors(folder, "config.json", f"layer_{tap.block}.safetensors")
    # The older of these configs lack the flag, and only their repository's name tells.
    updates = config.get("use_residual_update_instead_of_states", "-sae-mlp-" in str(folder.resolve()))
    _require(not updates, "it reads the difference of two layers, which is no tap")
    encoder = tensors["W_enc"].T.contiguous()
    bias = torch.zeros(len(encoder))
    return Dictionary(encoder, bias, tensors["W_dec"], tensors["b_dec"], config["k"], standardised=True)


def import_dictionary(folder: str | Path, tap: Tap, model: FoldingModel) -> Dictionary:
    folder = existing_folder(folder)
    readers: dict[str, Callable[[Path, Tap, FoldingModel], Dictionary]] = {
        DICTIONARY_WEIGHTS: _read_saelens,
        "sae.safetensors": _read_sparsify,
        f"layer_{tap.block}.safetensors": _read_biohub,
    }
    if (name := next((name for name in readers if (folder / name).is_file()), None)) is None:
        raise Refusal(f"{folder} holds no dictionary for {tap}: it has none of {', '.join(readers)}.")
    try:
        dictionary = readers[name](folder, tap, model)
        _require(
            dictionary.width == model.width(tap), f"it takes states {dictionary.width} wide, not {model.width(tap)}"
        )
        _require(tap.track == "lm" or not dictionary.standardised, "the trunk's states cannot be standardised")
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise Refusal(f"The dictionary in {folder} cannot serve {tap} of {model.info.name}: {error}.") from error
    return dictionary
