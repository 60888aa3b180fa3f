"""The bundled weights, over the real ESM-2 150M."""

import numpy as np
import pydssp
import pytest
import torch
from biotite.structure import angle, dihedral, distance
from transformers import AutoTokenizer, EsmForMaskedLM

import foldlens
from foldlens.models.sapling.inputs import LANGUAGE_MODEL, LANGUAGE_MODEL_REVISION
from foldlens.models.sapling.training.scores import score_chains
from foldlens.proteins.chain_table import read_chains
from foldlens.proteins.geometry import tm_score
from foldlens.proteins.mmcif_writer import to_mmcif
from tests.samples import DEVICES, SHARED, UBIQUITIN, needs_shared, relative_error


@pytest.fixture(scope="module")
def ubiquitin(sapling):
    return sapling.fold(UBIQUITIN)


@torch.no_grad()
def test_the_inputs_equal_transformers_hidden_states_maps_and_contacts(sapling):
    pinned = {"revision": LANGUAGE_MODEL_REVISION}
    theirs = EsmForMaskedLM.from_pretrained(LANGUAGE_MODEL, attn_implementation="eager", **pinned)
    tokens = AutoTokenizer.from_pretrained(LANGUAGE_MODEL, **pinned)(UBIQUITIN, return_tensors="pt")
    output = theirs(**tokens, output_hidden_states=True, output_attentions=True)
    maps = torch.cat(output.attentions, dim=1)[0, :, 1:-1, 1:-1].permute(1, 2, 0)
    states, channels = sapling.projection.read(sapling.language, [UBIQUITIN])
    assert relative_error(states[-1], output.hidden_states[-1][:, 1:-1]) < 1e-4
    projected = (100 * maps).log1p() @ sapling.projection.weight.T + sapling.projection.bias
    assert relative_error(channels[0, ..., :-1], projected) < 1e-4
    assert (
        relative_error(channels[..., -1].sigmoid(), theirs.predict_contacts(tokens.input_ids, tokens.attention_mask))
        < 1e-4
    )


@pytest.mark.parametrize(
    "sequence", [UBIQUITIN, "GSGSEKPSDEEKKQPGSSNDEPKRGSGSSPEDKKAEGSQP"], ids=["folded", "disordered"]
)
def test_the_backbone_has_near_ideal_bonds_flat_peptides_and_l_residues(sapling, sequence):
    n, ca, c, o, cb = sapling.fold(sequence).atoms[:, :5].numpy().swapaxes(0, 1)
    for first, second, ideal in [(n, ca, 1.458), (ca, c, 1.525), (c[:-1], n[1:], 1.329), (c, o, 1.231)]:
        assert np.abs(distance(first, second) - ideal).max() < 0.03
    assert np.abs(np.degrees(angle(n, ca, c)) - 111).max() < 4
    assert np.abs(np.sin(dihedral(ca[:-1], c[:-1], n[1:], ca[1:]))).max() < np.sin(np.radians(10))
    assert np.nanmin((np.cross(n - ca, c - ca) * (cb - ca)).sum(-1)) > 2


def test_ubiquitin_has_its_right_handed_helix_and_its_hairpin(ubiquitin):
    states = "".join(pydssp.assign(ubiquitin.atoms[:, :4].numpy(), out_type="c3"))
    assert states[23:32] == "H" * 9
    assert states[:17].count("E") >= 8
    ca = ubiquitin.ca.numpy()[22:34]
    np.testing.assert_allclose(np.degrees(dihedral(ca[:-3], ca[1:-2], ca[2:-1], ca[3:])), 50, atol=15)
    assert ubiquitin.plddt[1:70].mean() > ubiquitin.plddt[-3:].mean() + 15


@pytest.mark.parametrize("device", DEVICES)
def test_bfloat16_gives_the_same_fold(ubiquitin, device):
    rough = foldlens.load_model("sapling", precision="bfloat16", device=device).fold(UBIQUITIN)
    assert tm_score(rough.ca.numpy(), ubiquitin.ca.numpy()) > 0.98


def test_an_export_says_whose_confidence_it_holds_and_when_to_doubt_it(sapling, ubiquitin):
    fold = sapling.fold(UBIQUITIN[:20])
    text = to_mmcif(fold.sequence, fold.atoms.numpy(), fold.plddt.numpy(), fold.model)
    assert "Sapling's expected C-alpha lDDT, not ESMFold's pLDDT" in text
    assert "at 20 it is less reliable" in text
    assert (ubiquitin.notes, len(sapling.info.notes(301))) == ([], 1)


@needs_shared
def test_short_cameo_chains_fold_near_the_experiment(sapling):
    chains = [
        chain for chain in read_chains(SHARED / "structures" / "cameo.parquet") if 50 <= len(chain.sequence) <= 150
    ]
    scores = list(score_chains(sapling, chains))
    assert len(scores) > 15
    assert np.mean([score.lddt for score in scores]) > 0.64
    assert np.mean([score.tm_score for score in scores]) > 0.55
