"""Fold a protein once, and keep all that any study will ask of that fold.

Its arrays have a row for:
- every residue: what is true of it, `plddt`, `lddt`, `ca`, `paired`, and each residue tap's `indices`, `values` and
  `norm`. With an experimental structure, `language` has the last layer's states.
- a sampled residue: its position (`chosen`), whether it was drawn at random (`even`), and each residue tap's `state`.
- a sampled pair: its positions (`ends`), its true distance (`apart`), the `relation` that it was drawn for, whether
  that holds (`truth`), and each pair tap's `state`, `indices` and `values`.
- a call: `call_type`, `call_plddt` and `call_passed`.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from foldlens.dictionaries.encoder import EncodedFold, Encoder
from foldlens.features.residue_properties import measure_residues
from foldlens.proteins.geometry import CA, lddt
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import Protein
from foldlens.sites.caller import SiteCaller
from foldlens.sites.disulfides import pair_cysteines
from foldlens.studies.samples import sample_pairs, sample_residues
from foldlens.taps import Tap

Arrays = dict[str, np.ndarray]
_RESIDUE_PROPERTIES = ("letter", "marks", "covered", "placed", "shape", "exposure")


def random_seeded_by(text: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(text.encode()))


def join_arrays(parts: Sequence[Arrays]) -> Arrays:
    """Several proteins' arrays of the same names, end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def language_taps(layers: int) -> list[Tap]:
    """The language model's layers at a third, two thirds and the whole of its depth."""
    return [Tap("lm", layer) for layer in sorted({max(1, round(layers * third / 3)) for third in (1, 2, 3)})]


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.cpu().numpy()


def observe(encoder: Encoder, caller: SiteCaller, protein: Protein) -> Arrays:
    model = encoder.model
    dictionaries = encoder.dictionaries
    random = random_seeded_by(protein.sequence)
    layers = language_taps(model.layers)
    fold = model.fold(protein.sequence, encoder.provenance.recycles, map(str, {*dictionaries, *layers}))
    backbone = fold.atoms[:, :5].numpy()
    ca = fold.ca.double().numpy()
    residues = measure_residues(protein, backbone)
    arrays: Arrays = {name: getattr(residues, name) for name in _RESIDUE_PROPERTIES}
    arrays |= {"plddt": fold.plddt.numpy(), "ca": ca, "paired": np.zeros(len(ca), bool)}
    arrays["paired"][[position - 1 for position in pair_cysteines(fold, None)]] = True
    arrays["lddt"] = np.full(len(ca), np.nan)
    true_ca = None
    if (given := protein.structure) and given.is_ground_truth:
        true_ca = given.backbone[:, CA]
        arrays["lddt"][residues.placed] = lddt(ca[residues.placed], true_ca[residues.placed])
    last_layer = _array(fold.states[str(layers[-1])])
    arrays["language"] = last_layer[:0] if true_ca is None else last_layer
    arrays["chosen"], arrays["even"] = sample_residues(residues, random)
    arrays |= sample_pairs(residues, true_ca, random)
    codes = {}
    for name, state in fold.states.items():
        tap = Tap.parse(name)
        if tap.track == "pair":
            state = state[*arrays["ends"].T]
        arrays[f"{tap} state"] = _array(state if tap.track == "pair" else state[arrays["chosen"]])
        if tap in dictionaries:
            codes[tap] = dictionaries[tap].encode(state)
            arrays |= {f"{tap} {part}": _array(rows) for part, rows in codes[tap]._asdict().items()}
            arrays[f"{tap} norm"] = _array(state.norm(dim=-1))
    # The study is of what the fold alone can check.
    sites = caller.calls(EncodedFold(replace(protein, structure=None), fold, codes)).sites
    return arrays | {
        "call_type": np.array([SITE_TYPES.index(site.type) for site in sites], int),
        "call_plddt": np.array([site.plddt for site in sites]),
        "call_passed": np.array([site.check.passed if site.check else np.nan for site in sites], float),
    }
