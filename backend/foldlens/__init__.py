"""Explore what a folding trunk computes. Names here are imported on first use, so that torch loads only if needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foldlens.circuits.records import Addition, Clamp, Scaling
    from foldlens.dictionaries.saelens import load_dictionary, save_dictionary
    from foldlens.dictionaries.training import train_dictionary
    from foldlens.errors import Refusal
    from foldlens.facade import open_atlas
    from foldlens.models.loader import load_model
    from foldlens.models.sequence_model import SequenceModel

__all__ = [
    "Addition",
    "Clamp",
    "Refusal",
    "Scaling",
    "SequenceModel",
    "load_dictionary",
    "load_model",
    "open_atlas",
    "save_dictionary",
    "train_dictionary",
]

_HOMES = {
    "Addition": "circuits.records",
    "Clamp": "circuits.records",
    "Refusal": "errors",
    "SequenceModel": "models.sequence_model",
    "Scaling": "circuits.records",
    "load_dictionary": "dictionaries.saelens",
    "load_model": "models.loader",
    "open_atlas": "facade",
    "save_dictionary": "dictionaries.saelens",
    "train_dictionary": "dictionaries.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'foldlens' has no attribute {name!r}")
    return getattr(import_module(f"foldlens.{_HOMES[name]}"), name)
