"""Fold a protein once, and keep all that any study will ask of that fold.

Its arrays have a row for:
- every residue: what is true of it, `plddt`, `lddt`, `ca`, `paired`, and each residue tap's `indices`, `values` and
  `norm`. With an experimental structure, `language` has the last layer's states.
- a sampled residue: `chosen`, `even`, and each residue tap's `state`.
- a sampled pair: `ends`, `apart`, `truth`, `relation`, and each pair tap's `state`, `indices` and `values`.
- a call: `call_type`, `call_plddt` and `call_passed`.
"""

import zlib

import numpy as np
from torch import Tensor

from foldlens.dictionaries.encoder import Encoder
from foldlens.features.residue_properties import measure_residues
from foldlens.proteins.geometry import CA, lddt
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import Protein
from foldlens.sites.caller import SiteCaller
from foldlens.sites.disulfides import pair_cysteines
from foldlens.studies.samples import sample_pairs, sample_residues
from foldlens.taps import Tap

Arrays = dict[str, np.ndarray]
_TRUE_OF_A_RESIDUE = ("letter", "marks", "covered", "placed", "shape", "exposure")


def seeded(text: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(text.encode()))


def language_taps(layers: int) -> list[Tap]:
    return [Tap("lm", layer) for layer in sorted({max(1, round(layers * third / 3)) for third in (1, 2, 3)})]


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.cpu().numpy()


def observe(encoder: Encoder, caller: SiteCaller, protein: Protein) -> Arrays:
    model = encoder.model
    dictionaries = encoder.dictionaries
    random = seeded(protein.sequence)
    layers = language_taps(model.layers)
    fold = model.fold(protein.sequence, encoder.provenance.recycles, map(str, {*dictionaries, *layers}))
    backbone = fold.atoms[:, :5].numpy()
    ca = fold.ca.double().numpy()
    residues = measure_residues(protein, backbone)
    found: Arrays = {name: getattr(residues, name) for name in _TRUE_OF_A_RESIDUE}
    found |= {"plddt": fold.plddt.numpy(), "ca": ca, "paired": np.zeros(len(ca), bool)}
    found["paired"][[position - 1 for position in pair_cysteines(fold, None)]] = True
    found["lddt"] = np.full(len(ca), np.nan)
    true_ca = None
    if (given := protein.structure) and given.is_ground_truth:
        true_ca = given.backbone[:, CA]
        found["lddt"][residues.placed] = lddt(ca[residues.placed], true_ca[residues.placed])
    found["language"] = _array(fold.states[str(layers[-1])][: 0 if true_ca is None else None])
    found["chosen"], found["even"] = sample_residues(residues, random)
    found |= sample_pairs(residues, true_ca, random)
    codes = {}
    for name, state in fold.states.items():
        if (tap := Tap.parse(name)).track == "pair":
            state = state[*found["ends"].T]
        found[f"{tap} state"] = _array(state if tap.track == "pair" else state[found["chosen"]])
        if tap in dictionaries:
            code = codes[tap] = dictionaries[tap].encode(state)
            found |= {f"{tap} {part}": _array(rows) for part, rows in code._asdict().items()}
            found[f"{tap} norm"] = _array(state.norm(dim=-1))
    sites = caller.sites(fold, codes, None)  # The study is of what the fold alone can check.
    return found | {
        "call_type": np.array([SITE_TYPES.index(site.type) for site in sites], int),
        "call_plddt": np.array([site.plddt for site in sites]),
        "call_passed": np.array([site.check.passed if site.check else np.nan for site in sites], float),
    }
