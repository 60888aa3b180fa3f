import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers.models.esm.openfold_utils import residue_constants

import foldlens
from foldlens.models import memory
from foldlens.models.esmfold_check import run_reference
from foldlens.proteins.sequences import ALPHABET, residue_ids
from tests.samples import DEVICES, SHARED, UBIQUITIN, needs_shared, relative_error, small_esmfold_config

SEQUENCE = "ARNDCQEGHILKMFPSTWYVAGXAW"


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("recycles", [0, 1, 3])
def test_equals_transformers_on_random_weights(reference, esmfold_folder, device, recycles):
    expected, states = run_reference(reference, SEQUENCE, recycles)
    fold = foldlens.load_model(esmfold_folder, precision="float32", device=device).fold(SEQUENCE, recycles, states)
    assert len(states) == 15
    for tap, state in states.items():
        assert relative_error(fold.states[tap], state) < 1e-4, tap
    present = expected.atom14_atom_exists[0].bool()
    assert relative_error(fold.atoms[present], expected.positions[-1, 0][present]) < 1e-4
    assert relative_error(fold.ca, expected.frames[-1, 0, :, 4:]) < 1e-4
    assert relative_error(fold.plddt, 100 * expected.plddt[0, :, 1]) < 1e-4
    assert relative_error(fold.distogram.logits, expected.distogram_logits[0]) < 1e-4


def test_recycling_changes_the_fold_and_three_is_the_default(esmfold):
    once, default, thrice = (esmfold.fold(SEQUENCE, recycles).ca for recycles in (0, None, 3))
    assert torch.equal(default, thrice)
    assert relative_error(once, thrice) > 1e-2


@pytest.mark.parametrize("device", DEVICES)
def test_bfloat16_keeps_fp32_states_that_stay_near(esmfold, esmfold_folder, device):
    rough = foldlens.load_model(esmfold_folder, precision="bfloat16", device=device).fold(
        SEQUENCE, 0, esmfold.default_taps
    )
    exact = esmfold.fold(SEQUENCE, 0, esmfold.default_taps)
    for tap in esmfold.default_taps:
        assert rough.states[tap].dtype == torch.float32
        assert 1e-5 < relative_error(rough.states[tap], exact.states[tap]) < 0.05


def test_contacts_are_the_distogram_below_eight_angstroms(esmfold):
    fold = esmfold.fold(SEQUENCE, 0)
    chances = fold.distogram.logits.softmax(-1)
    # Bin 19 runs from 7.9375 to 8.25 Å.
    torch.testing.assert_close(fold.contacts, chances[..., :19].sum(-1) + 0.2 * chances[..., 19])


def test_ids_follow_esmfolds_order():
    assert residue_ids(ALPHABET) == [residue_constants.restype_order_with_x[letter] for letter in ALPHABET]


@pytest.fixture
def altered(esmfold_folder, tmp_path):
    def load(change, as_pickle=False):
        shutil.copy(esmfold_folder / "config.json", tmp_path)
        tensors = load_file(esmfold_folder / "model.safetensors")
        change(tensors)
        if as_pickle:
            torch.save(tensors, tmp_path / "pytorch_model.bin")
        else:
            save_file(tensors, tmp_path / "model.safetensors", {"format": "pt"})
        return foldlens.load_model(tmp_path, precision="float32", device="cpu")

    return load


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("trunk.blocks.3.tri_mul_in.linear_z.bias"), "lacks 1 .*tri_mul_in.linear_z.bias"),
        (lambda tensors: tensors.pop("esm.encoder.layer.1.output.dense.weight"), "lacks 1 .*layer.1.output"),
        (lambda tensors: tensors.update({"trunk.extra": torch.ones(1)}), "unexpected 1 .*trunk.extra"),
        (lambda tensors: tensors.update({"esm_s_combine": torch.ones(9)}), "wrong shape .*esm_s_combine"),
    ],
)
def test_a_checkpoint_that_is_not_whole_is_refused(altered, change, message):
    with pytest.raises(foldlens.Refusal, match=message):
        altered(change)


def test_a_pickle_laid_out_as_the_published_one_loads(altered, esmfold):
    def as_published(tensors):
        for name in [name for name in tensors if name.startswith("esm.")]:
            tensors[name] = tensors[name].half()
        del tensors["esm.contact_head.regression.weight"], tensors["esm.contact_head.regression.bias"]
        tensors["esm.embeddings.position_ids"] = torch.arange(1026)[None]
        tensors["esm.embeddings.position_embeddings.weight"] = torch.zeros(1026, 32)

    assert (
        relative_error(altered(as_published, as_pickle=True).fold(SEQUENCE, 0).ca, esmfold.fold(SEQUENCE, 0).ca) < 0.02
    )


def test_a_pickle_that_holds_more_than_tensors_is_refused(altered, tmp_path):
    with pytest.raises(foldlens.Refusal, match="Cannot load"):
        altered(lambda tensors: tensors.update({"path": tmp_path}), as_pickle=True)


def test_too_little_memory_is_said_before_the_weights_are_read(esmfold_folder, tmp_path, monkeypatch):
    config = json.loads((esmfold_folder / "config.json").read_text())
    config |= {"hidden_size": 2560, "intermediate_size": 10240, "num_hidden_layers": 36}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "pytorch_model.bin").write_text("not read")
    monkeypatch.setattr(memory, "available_bytes", lambda device: 8e9)
    with pytest.raises(foldlens.Refusal, match=r"needs 12\.5 GB of memory, and 8\.0 GB is free"):
        foldlens.load_model(tmp_path, device="cpu")


def test_a_protein_too_long_for_the_model_or_for_memory_is_refused(esmfold, monkeypatch):
    with pytest.raises(foldlens.Refusal, match=r"limit .* is 1,024"):
        esmfold.fold("A" * 1025)
    monkeypatch.setattr(memory, "available_bytes", lambda device: 1e6)
    with pytest.raises(foldlens.Refusal, match="Folding 76 residues needs"):
        esmfold.fold(UBIQUITIN)


def test_other_weights_than_those_asked_for_are_refused(esmfold_folder):
    with pytest.raises(foldlens.Refusal, match="not sha256:0"):
        foldlens.load_model(esmfold_folder, revision="sha256:0")


@pytest.mark.parametrize(
    "options", [{"source": "saplng"}, {"source": "./absent"}, {"precision": "half"}, {"device": "tpu"}]
)
def test_an_unknown_model_or_setting_is_refused(options):
    with pytest.raises(foldlens.Refusal, match=next(iter(options.values()))):
        foldlens.load_model(**options)


@needs_shared
def test_the_small_model_differs_from_the_published_one_in_sizes_alone():
    def settings(config):
        nested = [config, config["esmfold_config"], config["esmfold_config"]["trunk"]]
        return {
            (depth, key): value
            for depth, part in enumerate(nested)
            for key, value in part.items()
            if not isinstance(value, dict)
        }

    published = settings(json.loads((SHARED / "esmfold_v1" / "config.json").read_text()))
    small = settings(json.loads(small_esmfold_config().to_json_string(use_diff=False)))
    differing = {key for (depth, key), value in published.items() if small.get((depth, key), "absent") != value}
    harmless = ("num_", "_size", "_dim", "_width", "dropout_prob", "architectures", "esm_type", "transformers_version")
    # transformers has renamed the first of these, and its ESM does not read the others.
    unread = {"torch_dtype", "classifier_dropout", "hidden_act"}
    assert not [key for key in differing - unread if not any(part in key for part in harmless)]
