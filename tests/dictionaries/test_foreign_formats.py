"""Each layout is written by its own library, which also gives the codes to expect; Biohub's by its stated formula."""

import json

import pytest
import torch
from rich.progress import Progress
from sae_lens import TopKSAE, TopKSAEConfig
from sae_lens.saes.sae import SAEMetadata
from safetensors.torch import save_file
from sparsify import SparseCoder, SparseCoderConfig

import foldlens
from foldlens.dictionaries.foreign_formats import import_dictionary
from foldlens.pipeline.build import Source, build_atlas
from foldlens.proteins.inputs import read_contents
from foldlens.taps import Tap
from tests.samples import flat_file, randomise

TAP = Tap("lm", 1)
STATES = torch.randn(20, 32, generator=torch.Generator().manual_seed(0))


@pytest.fixture(scope="module")
def model(language_folder):
    return foldlens.load_model(language_folder, precision="float32", device="cpu")


def dense(dictionary, states=STATES):
    return torch.from_numpy(dictionary.encode(states).matrix(dictionary.features).toarray())


def biohub(folder, **config):
    generator = torch.Generator().manual_seed(0)
    tensors = {
        name: torch.randn(shape, generator=generator)
        for name, shape in {"W_enc": (32, 24), "W_dec": (24, 32), "b_dec": (32,)}.items()
    }
    folder.mkdir(exist_ok=True)
    save_file(tensors, folder / "layer_1.safetensors")
    (folder / "config.json").write_text(json.dumps({"k": 4, **config}))
    return tensors


@pytest.mark.parametrize("centred", [True, False])
def test_saelens_codes_are_its_own(model, tmp_path, centred):
    metadata = SAEMetadata(hook_name="blocks.0.hook_resid_post")
    theirs = randomise(
        TopKSAE(
            TopKSAEConfig(
                32, 24, k=4, apply_b_dec_to_input=centred, rescale_acts_by_decoder_norm=centred, metadata=metadata
            )
        )
    )
    theirs.save_model(tmp_path)
    ours = import_dictionary(tmp_path, TAP, model)
    torch.testing.assert_close(dense(ours), theirs.encode(STATES))
    torch.testing.assert_close(ours.decode(ours.encode(STATES)), theirs(STATES))
    with pytest.raises(foldlens.Refusal, match=r"trained on lm\.1"):
        import_dictionary(tmp_path, Tap("lm", 0), model)


def test_sparsify_codes_are_its_own_one_layer_on(model, tmp_path):
    theirs = randomise(SparseCoder(32, SparseCoderConfig(num_latents=24, k=4)))
    for layer in (0, 1):
        theirs.save_to_disk(tmp_path / f"layers.{layer}")
    code = theirs.encode(STATES)
    expected = torch.zeros(20, 24).scatter(1, code.top_indices, code.top_acts)
    torch.testing.assert_close(dense(import_dictionary(tmp_path / "layers.0", TAP, model)), expected)
    with pytest.raises(foldlens.Refusal, match="before the final norm"):
        import_dictionary(tmp_path / "layers.1", Tap("lm", 2), model)


def test_a_dictionary_of_another_model_or_of_updates_is_refused(model, small_atlas, tmp_path):
    with pytest.raises(foldlens.Refusal, match="trained on folder:random"):
        import_dictionary(small_atlas.folder / "dictionaries/lm.2", Tap("lm", 2), model)
    biohub(tmp_path / "ESMC-sae-mlp-k4")
    with pytest.raises(foldlens.Refusal, match="difference of two layers"):
        import_dictionary(tmp_path / "ESMC-sae-mlp-k4", TAP, model)
    with pytest.raises(foldlens.Refusal, match="no folding trunk"):
        model.tap("pair.0")


def test_an_atlas_of_a_language_model_has_its_features_on_saplings_structure(
    model, language_folder, sapling, small_options, tmp_path
):
    tensors = biohub(tmp_path / "sae")
    imported = {TAP: import_dictionary(tmp_path / "sae", TAP, model)}
    corpus = Source(read_contents(flat_file()).proteins[-2:], [])
    build_atlas(tmp_path / "atlas", model, corpus, small_options, Progress(disable=True), imported=imported)
    result = foldlens.open_atlas(tmp_path / "atlas", precision="float32", device="cpu").annotate("GSAWKELV")
    (protein,) = result.proteins
    assert (result.provenance.model.name, result.provenance.model.folded_by) == ("folder:language", sapling.info)
    assert "Predicted by sapling" in protein.mmcif

    states = foldlens.SequenceModel(language_folder, precision="float32", device="cpu").states("GSAWKELV", 1)
    scores = ((states - states.mean(1, True)) / (states.std(1, keepdim=True) + 1e-5) - tensors["b_dec"]) @ tensors[
        "W_enc"
    ]
    strongest = protein.features[0]
    assert (strongest.id, strongest.max) == (
        f"lm.1.{scores.amax(0).argmax()}",
        pytest.approx(float(scores.max()), rel=1e-4),
    )
