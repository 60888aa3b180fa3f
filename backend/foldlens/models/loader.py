"""From a model's name to the loaded model. One that fails to load is an error, never a switch to another."""

from pathlib import Path
from weakref import WeakValueDictionary

from foldlens.models import esmfold
from foldlens.models.borrowed_folds import SequenceModelWithFolds
from foldlens.models.locations import ModelLocation, locate
from foldlens.models.model import FoldingModel
from foldlens.models.products import choose_device, choose_dtype
from foldlens.models.sapling.model import Sapling
from foldlens.models.sequence_model import SequenceModel
from foldlens.provenance import ModelInfo

_LOADED: WeakValueDictionary[tuple[object, ...], FoldingModel] = WeakValueDictionary()


def esmfold_info(found: ModelLocation) -> ModelInfo:
    return ModelInfo(
        name=found.name,
        architecture="esmfold",
        source=found.source,
        revision=found.revision,
        max_length=esmfold.MAX_LENGTH,
        confidence=f"pLDDT at C-alpha, from {found.name}",
    )


def load_model(
    source: str | Path = "esmfold", *, precision: str = "auto", device: str = "auto", revision: str | None = None
) -> FoldingModel:
    """Load `esmfold`, `sapling`, a hub id or a folder. With `revision`, any other weights are refused."""
    where = choose_device(device)
    dtype = choose_dtype(precision, where)
    found = locate(source, revision)
    if found.config.get("model_type") == "sapling":
        return Sapling(found.folder, found.name, found.source, found.revision, where, dtype)

    if not found.config.get("is_folding_model"):
        sequence_model = SequenceModel(found.source, precision=precision, device=device, revision=found.revision)
        sapling = load_model("sapling", precision=precision, device=device)
        return SequenceModelWithFolds(sequence_model, found.source, sapling)

    info = esmfold_info(found)
    network = esmfold.load_network(found.config, info, where, dtype)
    return esmfold.EsmFold(network, info, where, dtype)


def shared_model(source: str | Path, revision: str, precision: str, device: str) -> FoldingModel:
    """The model, loaded only once for all the atlases and builds of a process."""
    where = choose_device(device)
    key = source, revision, choose_dtype(precision, where), where
    if (model := _LOADED.get(key)) is None:
        model = _LOADED[key] = load_model(source, precision=precision, device=device, revision=revision)
    return model
