"""Capturing, splicing, resuming and batching, on both models."""

from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import foldlens
from foldlens.models.model import FoldingModel, batches_by_length
from tests.samples import PEPTIDES, relative_error

SEQUENCE = PEPTIDES["P02640"][1]


@pytest.fixture(params=["esmfold", "sapling"])
def model(request):
    return request.getfixturevalue(request.param)


def test_default_taps_are_five_blocks_on_both_tracks_and_a_language_layer(sapling):
    full_size = SimpleNamespace(blocks=range(48), layers=36)
    assert FoldingModel.default_taps.fget(full_size) == [
        *(f"{track}.{block}" for track in ("single", "pair") for block in (0, 12, 24, 36, 47)),
        "lm.36",
    ]
    assert sapling.default_taps[5:] == ["pair.0", "pair.2", "pair.4", "pair.6", "pair.7", "lm.30"]


def test_resuming_from_a_cached_block_repeats_the_fold_and_leaves_the_cache_alone(model):
    fold = model.fold(SEQUENCE, taps=["single.2", "pair.2", "pair.4"])
    cached = fold.states["pair.2"].clone()
    resumed = model.resume(SEQUENCE, 2, fold.states, ["pair.4"])
    assert torch.equal(resumed.states["pair.4"], fold.states["pair.4"])
    assert torch.equal(resumed.ca, fold.ca)
    assert torch.equal(fold.states["pair.2"], cached)


@pytest.mark.parametrize("tap", ["single.2", "pair.2"])
def test_a_splice_acts_from_its_block_on(model, tap):
    taps = ["pair.1", "single.2", "pair.2", "pair.4"]
    plain = model.fold(SEQUENCE, taps=taps)
    assert torch.equal(model.fold(SEQUENCE, splices={tap: plain.states[tap]}).ca, plain.ca)

    spliced = model.fold(SEQUENCE, taps=taps, splices={tap: lambda state: state.flip(0)})
    assert torch.equal(spliced.states["pair.1"], plain.states["pair.1"])
    assert relative_error(spliced.states["pair.4"], plain.states["pair.4"]) > 0.01
    assert torch.equal(spliced.ca, model.resume(SEQUENCE, 2, plain.states | {tap: plain.states[tap].flip(0)}).ca)


def test_a_protein_folds_the_same_in_a_padded_batch(model):
    sequences = [SEQUENCE, SEQUENCE[:32], SEQUENCE[1:], SEQUENCE[:5]]
    together = dict(model.fold_many(sequences, taps=model.default_taps))
    assert list(batches_by_length([len(sequence) for sequence in sequences], 20_000)) == [[3], [1, 2, 0]]
    for index, sequence in enumerate(sequences):
        alone = model.fold(sequence, taps=model.default_taps)
        for tap in model.default_taps:
            assert relative_error(together[index].states[tap], alone.states[tap]) < 1e-4
        assert relative_error(torch.pdist(together[index].ca), torch.pdist(alone.ca)) < 1e-2


@pytest.mark.parametrize("sequence", ["M", "GA", "GXW", "GSXWKELV"])
def test_every_residue_has_a_backbone_and_a_confidence(model, sequence):
    fold = model.fold(sequence)
    assert fold.atoms[:, :3].isfinite().all()
    assert (fold.atoms[:, 0] - fold.ca).norm(dim=-1).sub(1.46).abs().max() < 0.1
    assert ((fold.plddt >= 0) & (fold.plddt <= 100)).all()
    assert fold.contacts.shape == (len(sequence), len(sequence))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"taps": ["pair.99"]}, "runs from 0 to"),
        ({"taps": ["double.1"]}, "not a tap"),
        ({"splices": {"lm.1": torch.zeros(1)}}, "has shape"),
        ({"splices": {"single.1": torch.zeros(1)}}, "has shape"),
        ({"recycles": -1}, "recycles"),
    ],
)
def test_impossible_requests_are_refused(model, options, message):
    with pytest.raises(foldlens.Refusal, match=message):
        model.fold("GSAW", **options)


@given(st.lists(st.integers(1, 300)), st.integers(1, 100_000))
def test_batches_hold_every_protein_once_within_the_budget(lengths, pairs):
    batches = list(batches_by_length(lengths, pairs))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(
        len(batch) == 1 or len(batch) * max(lengths[index] for index in batch) ** 2 <= pairs for batch in batches
    )
