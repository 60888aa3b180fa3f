import esm
import numpy as np
import pytest
import torch
from scipy.stats import entropy
from transformers import EsmcConfig, EsmcForMaskedLM, EsmcTokenizer

import foldlens
from foldlens.models import sequence_model
from foldlens.mutations.landscapes import landscape
from foldlens.proteins.sequences import Protein
from foldlens.proteins.substitutions import parse_variant
from tests.oracles import fair_esm
from tests.samples import DEVICES, randomise, relative_error

SEQUENCE = "GSAWKXLVTD"


@pytest.mark.parametrize("device", DEVICES)
def test_masked_logits_and_states_equal_fair_esms(language_folder, device, monkeypatch):
    monkeypatch.setitem(sequence_model._BATCH_TOKENS, device, 40)
    ours, theirs = (
        foldlens.SequenceModel(language_folder, precision="float32", device=device),
        fair_esm(language_folder),
    )
    assert ours.info.vocabulary == theirs.alphabet.all_toks
    tokens = theirs.alphabet.get_batch_converter()([("", SEQUENCE)])[2]
    masked = [tokens.index_fill(1, torch.tensor(at), theirs.mask_idx) for at in range(1, 11)]
    expected = torch.stack([theirs(one)["logits"][0, at] for at, one in enumerate(masked, 1)])
    assert relative_error(ours.masked_logits(SEQUENCE), expected) < 1e-4
    for layer, states in theirs(tokens, repr_layers=[0, 1, 2])["representations"].items():
        assert relative_error(ours.states(SEQUENCE, layer), states[0, 1:-1]) < 1e-4
    assert relative_error(ours.states(SEQUENCE, pooled=True), states[0, 1:-1].mean(0)) < 1e-4


def test_esmc_equals_transformers_own_model(tmp_path):
    theirs = randomise(
        EsmcForMaskedLM(EsmcConfig(hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=2))
    )
    theirs.save_pretrained(tmp_path)
    ours = foldlens.SequenceModel(tmp_path, precision="float32", device="cpu")
    expected = theirs(**EsmcTokenizer()("GSA<mask>KXLVTD", return_tensors="pt")).logits[0, 4]
    assert relative_error(ours.masked_logits(SEQUENCE)[3], expected) < 1e-4
    hidden = theirs(**EsmcTokenizer()(SEQUENCE, return_tensors="pt"), output_hidden_states=True).hidden_states
    assert relative_error(ours.states(SEQUENCE, 1), hidden[1][0, 1:-1]) < 1e-4
    assert len(ours.info.vocabulary) == 64


def test_a_dominant_special_token_changes_the_tutorials_entropy_alone():
    vocabulary = esm.Alphabet.from_architecture("ESM-1b").all_toks
    logits = torch.randn(10, 33, generator=torch.Generator().manual_seed(0))
    plain, spiked = (
        landscape(Protein("p", SEQUENCE), one, vocabulary)
        for one in (logits, logits.index_fill(1, torch.tensor(0), 1e4))
    )
    assert (spiked.entropy, spiked.llr, max(spiked.tutorial_full_vocabulary_entropy_bits)) == (
        plain.entropy,
        plain.llr,
        0,
    )
    chances = logits.double().exp().numpy()
    np.testing.assert_allclose(plain.entropy, entropy(chances[:, 4:24], axis=1))
    np.testing.assert_allclose(plain.tutorial_full_vocabulary_entropy_bits, entropy(chances, axis=1, base=2))
    first = {
        letter: np.log(chances[0, vocabulary.index(letter)] / chances[0, vocabulary.index("G")])
        for letter in plain.alphabet
    }
    assert [row[0] for row in plain.llr] == pytest.approx(list(first.values()))
    assert plain.fraction_negative[0] == sum(ratio < 0 for ratio in first.values()) / 19
    assert {row[5] for row in plain.llr} == {plain.fraction_negative[5]} == {None}


def dense_codes(atlas, model, sequence, taps):
    states = model.fold(sequence, 0, taps).states
    codes = [foldlens.load_dictionary(atlas.folder / "dictionaries" / tap).encode(states[tap]) for tap in taps]
    return torch.stack([code.of(feature) for code in codes for feature in range(16)])


def test_variants_are_refolded_and_ranked_by_their_landscapes_scores(small_atlas, esmfold):
    (scores,) = small_atlas.mutations(SEQUENCE).proteins
    found = small_atlas.variants(SEQUENCE, ["W4A", "p.Gly1Asp", "W4A/G1D"]).variants
    single = {name: scores.llr[scores.alphabet.index(name[-1])][int(name[1]) - 1] for name in ("W4A", "G1D")}
    expected = single | {"W4A:G1D": sum(single.values())}
    assert [one.variant for one in found] == sorted(expected, key=expected.get)
    assert {one.variant: one.llr for one in found} == pytest.approx(expected, abs=1e-4)
    double = next(one for one in found if ":" in one.variant)
    assert double.changed.sequence == "DSAAKXLVTD"
    assert double.changed.plddt == small_atlas.annotate("DSAAKXLVTD").proteins[0].plddt
    for track in ("single", "pair"):
        taps = [tap for tap in small_atlas.manifest.dictionaries if tap.startswith(track)]
        wild, mutant = (dense_codes(small_atlas, esmfold, one, taps) for one in (SEQUENCE, "DSAAKXLVTD"))
        expected = float((mutant - wild).abs().sum() / (mutant + wild).sum())
        assert double.disruption_by_track[track] == pytest.approx(expected, rel=1e-3)
    assert double.disruption == (double.disruption_by_track["single"] + double.disruption_by_track["pair"]) / 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S1D", "position 1 is G"),
        ("G0D", "outside"),
        ("G1G", "nothing"),
        ("G1*", "not a substitution"),
        ("G1Ter", "not a"),
        ("G1D:G1A", "twice"),
        ("", "not a"),
    ],
)
def test_a_variant_is_checked_against_the_wild_type(text, cause):
    with pytest.raises(foldlens.Refusal, match=cause):
        parse_variant(text, SEQUENCE)
