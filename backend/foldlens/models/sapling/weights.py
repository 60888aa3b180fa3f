"""Sapling's folder: `config.json` and `model.safetensors`."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from foldlens.errors import Refusal
from foldlens.files import atomic, write_text
from foldlens.models.sapling.inputs import LANGUAGE_MODEL, LANGUAGE_MODEL_REVISION, MapProjection
from foldlens.models.sapling.network import Network, Shape

BUNDLED = Path(__file__).parents[2] / "bundled" / "sapling"
TENSORS = "model.safetensors"


class Config(BaseModel, frozen=True):
    model_type: Literal["sapling"] = "sapling"
    shape: Shape
    language_model: str = LANGUAGE_MODEL
    language_model_revision: str | None = LANGUAGE_MODEL_REVISION
    trained_lengths: tuple[int, int]
    """The shortest and longest training chain."""
    max_length: int = 512
    """Longer proteins are refused. The model card gives the measurement behind it."""
    training: dict[str, Any] = {}


def save(folder: Path, config: Config, projection: MapProjection, network: Network) -> None:
    tensors = nn.ModuleDict({"projection": projection, "network": network}).state_dict()
    stored = {name: (value.half() if name.startswith("network") else value).cpu() for name, value in tensors.items()}
    with atomic(folder / TENSORS) as partial:
        save_file(stored, partial)
    write_text(folder / "config.json", config.model_dump_json(indent=2) + "\n")


def load(folder: Path) -> tuple[Config, MapProjection, Network]:
    try:
        config = Config.model_validate_json((folder / "config.json").read_bytes())
        projection = MapProjection(config.shape.language_maps, config.shape.channels)
        network = Network(config.shape)
        nn.ModuleDict({"projection": projection, "network": network}).load_state_dict(load_file(folder / TENSORS))
    except (OSError, ValidationError, SafetensorError, RuntimeError) as error:
        raise Refusal(f"Cannot load Sapling from {folder}: {error}") from error
    return config, projection, network.eval().requires_grad_(False)
