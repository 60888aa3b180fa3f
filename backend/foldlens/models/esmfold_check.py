"""Check our ESMFold on this machine: fold ubiquitin through `transformers` and through our trunk, and compare.

`transformers` goes first, in fp32 on the CPU. Our model is then made from that same network, so one copy of the weights
is loaded.
"""

import hashlib
import json
import platform
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from foldlens.errors import Refusal
from foldlens.files import write_text
from foldlens.models.check_records import Comparison, ModelCheck
from foldlens.models.esmfold import EsmFold, load_network
from foldlens.models.fold import Fold
from foldlens.models.loader import esmfold_info, load_model
from foldlens.models.locations import ModelLocation, locate
from foldlens.models.model import FoldingModel
from foldlens.models.products import choose_device, choose_dtype
from foldlens.proteins.geometry import CA, beta_carbons, distances, lddt
from foldlens.proteins.sequences import residue_ids
from foldlens.provenance import installed_version

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
_RECYCLES = 1  # The fewest that also run the recycling code.
# The largest difference allowed for each comparison, in fp32 and in bf16.
_LIMITS = {
    "states: the largest relative error at any tap": (1e-3, 0.1),
    "coordinates: 1 - Cα lDDT": (0.005, 0.1),
    "pLDDT: mean absolute difference": (0.1, 3.0),
    "distogram bins: mean total variation": (1e-3, 0.05),
}
_CONFIDENT_PLDDT = 70
_SHARP_PROBABILITY = 0.3
_EDGE_LIMIT = 0.25  # Å. A bin is 0.31 wide.


@torch.no_grad()
def run_reference(network: Any, sequence: str, recycles: int) -> tuple[Any, dict[str, Tensor]]:
    """The output of an `EsmForProteinFolding`, and every tap's state on its last pass."""
    states: dict[str, Tensor] = {}
    with ExitStack() as hooks:
        for index, block in enumerate(network.trunk.blocks):

            def keep_tracks(_block: Any, _inputs: Any, out: Any, index: int = index) -> None:
                states.update({f"single.{index}": out[0][0].clone(), f"pair.{index}": out[1][0].clone()})

            hooks.enter_context(block.register_forward_hook(keep_tracks))

        def keep_layers(_model: Any, _inputs: Any, out: Any) -> None:
            states.update({f"lm.{index}": layer[0, 1:-1] for index, layer in enumerate(out.hidden_states)})

        hooks.enter_context(network.esm.register_forward_hook(keep_layers))
        return network(torch.tensor([residue_ids(sequence)]), num_recycles=recycles), states


def _differences(fold: Fold, expected: Any, states: dict[str, Tensor]) -> Iterator[float]:
    """How far our fold is from the reference's, in the order of `_LIMITS`."""
    errors = [(fold.states[tap].cpu() - state).norm() / state.norm() for tap, state in states.items()]
    yield float(torch.stack(errors).max())

    yield 1 - float(lddt(fold.ca.numpy(), expected.positions[-1, 0, :, CA].numpy()).mean())
    yield float((fold.plddt - 100 * expected.plddt[0, :, CA]).abs().mean())

    ours = fold.distogram.logits.cpu().softmax(-1)
    theirs = expected.distogram_logits[0].softmax(-1)
    yield float((ours - theirs).abs().sum(-1).mean() / 2)


def edge_offset(fold: Fold) -> float | None:
    """The median of Cβ distance less the middle of its likeliest bin, in Å. ESMFold's sources do not state its bins.

    None if too few pairs are sharply predicted, as with random weights.
    """
    probabilities, bins = (part.cpu().numpy() for part in fold.distogram.logits.softmax(-1).max(-1))
    edges = fold.distogram.edges.cpu().numpy()
    confident = fold.plddt.numpy() >= _CONFIDENT_PLDDT
    sharp = (probabilities >= _SHARP_PROBABILITY) & (bins > 0) & (bins < len(edges)) & confident & confident[:, None]
    if sharp.sum() < 2 * len(confident):
        return None
    apart = distances(beta_carbons(fold.atoms[:, :5].numpy(), fold.sequence))
    return float(np.median(apart[sharp] - (edges[bins[sharp] - 1] + edges[bins[sharp]]) / 2))


def _describe_machine(device: torch.device) -> str:
    if device.type == "cuda":
        return str(torch.cuda.get_device_name(device))
    return f"{platform.machine()} CPU, {torch.backends.cpu.get_cpu_capability()}"


def _record_path(records: Path, found: ModelLocation, device: torch.device, dtype: torch.dtype) -> Path:
    """Where a passed check is recorded for these weights, this machine, this precision and these library versions."""
    software = installed_version(), torch.__version__, transformers.__version__
    key = json.dumps([found.revision, found.config, _describe_machine(device), str(dtype), software], sort_keys=True)
    return records / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"


def check_model(
    source: str, precision: str, device: str, records: Path, revision: str | None = None
) -> tuple[ModelCheck, EsmFold]:
    """Run the check, and return it with the loaded model. A pass is recorded in `records`; a failure deletes that."""
    found = locate(source, revision)
    where = choose_device(device)
    if not found.config.get("is_folding_model"):
        raise Refusal(f"Only ESMFold has a reference to be checked against, and {found.name} is not ESMFold.")

    dtype = choose_dtype(precision, where)
    info = esmfold_info(found)
    network = load_network(found.config, info, where, dtype)
    expected, states = run_reference(network, UBIQUITIN, _RECYCLES)
    model = EsmFold(network, info, where, dtype)
    fold = model.fold(UBIQUITIN, _RECYCLES, states)

    comparisons = [
        Comparison(name=name, difference=difference, limit=limits[dtype != torch.float32])
        for (name, limits), difference in zip(_LIMITS.items(), _differences(fold, expected, states), strict=True)
    ]
    offset = edge_offset(fold)
    name = "distogram edges: median distance from the coordinates, in Å"
    comparisons.append(Comparison(name=name, difference=offset and abs(offset), limit=_EDGE_LIMIT))
    check = ModelCheck(
        model=info,
        machine=_describe_machine(where),
        precision=model.precision,
        confidence=float(fold.plddt.mean()),
        comparisons=comparisons,
    )

    record = _record_path(records, found, where, dtype)
    if check.passed:
        write_text(record, check.model_dump_json(indent=1))
    else:
        record.unlink(missing_ok=True)
    return check, model


def checked_model(
    source: str, precision: str, device: str, records: Path, revision: str | None = None
) -> tuple[ModelCheck | None, FoldingModel]:
    """Load any model. ESMFold is checked first, unless it has passed on such a device at this precision."""
    found = locate(source, revision)
    where = choose_device(device)
    is_esmfold = found.config.get("is_folding_model")
    if not is_esmfold or _record_path(records, found, where, choose_dtype(precision, where)).exists():
        return None, load_model(source, precision=precision, device=device, revision=revision)
    check, model = check_model(source, precision, device, records, revision)
    if not check.passed:
        raise Refusal(check.describe())
    return check, model
