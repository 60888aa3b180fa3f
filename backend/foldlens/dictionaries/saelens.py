"""Dictionaries on disk, in the layout of SAELens 6."""

import json
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.errors import Refusal
from foldlens.files import atomic, write_text
from foldlens.storage.layout import DICTIONARY_CONFIG, DICTIONARY_WEIGHTS


def _folder(given: str | Path) -> Path:
    folder = Path(given).expanduser()
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is not a folder: a dictionary is a folder that holds its config and its weights.")
    return folder


def existing_folder(given: str | Path) -> Path:
    """The folder to read a dictionary from."""
    folder = _folder(given)
    if not folder.exists():
        raise Refusal(f"There is no folder {folder} to read a dictionary from.")
    return folder


def save_dictionary(dictionary: Dictionary, folder: str | Path) -> None:
    """The config is written last, so a folder that has one is whole."""
    folder = _folder(folder)
    tensors = {
        "W_enc": dictionary.encoder.T,
        "b_enc": dictionary.b_enc,
        "W_dec": dictionary.W_dec,
        "b_dec": dictionary.mean,
    }
    for name in ("W_enc", "W_dec"):
        if tensors[name].half().float().equal(tensors[name]):  # As after `Dictionary.rounded`.
            tensors[name] = tensors[name].half()
    with atomic(folder / DICTIONARY_WEIGHTS) as partial:
        save_file({name: tensor.contiguous().cpu() for name, tensor in tensors.items()}, partial)
    config = {
        "architecture": "topk",
        "d_in": dictionary.width,
        "d_sae": dictionary.features,
        "k": dictionary.k,
        "dtype": "float32",
        "device": "cpu",
        "apply_b_dec_to_input": True,
        "normalize_activations": "layer_norm" if dictionary.standardised else "none",
        "reshape_activations": "none",
        "rescale_acts_by_decoder_norm": False,
        # Without this version SAELens reads the file as its older layout.
        "metadata": {**dictionary.metadata, "standardised": dictionary.standardised, "sae_lens_version": "6.0.0"},
    }
    write_text(folder / DICTIONARY_CONFIG, json.dumps(config, indent=2) + "\n")


def load_dictionary(folder: str | Path) -> Dictionary:
    folder = existing_folder(folder)
    try:
        config = json.loads((folder / DICTIONARY_CONFIG).read_bytes())
        tensors = load_file(folder / DICTIONARY_WEIGHTS)
        encoder = tensors["W_enc"].T.contiguous().float()
        return Dictionary(
            encoder,
            tensors["b_enc"],
            tensors["W_dec"].float(),
            tensors["b_dec"],
            config["k"],
            config["metadata"],
            config["metadata"].get("standardised", False),
        )
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise Refusal(f"Cannot read the dictionary in {folder}: {error}") from error
