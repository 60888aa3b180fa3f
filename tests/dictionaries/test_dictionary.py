import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sae_lens import SAE
from torch.testing import assert_close

import foldlens
from foldlens.dictionaries.activations import PAIR_SITES, Firing
from foldlens.dictionaries.topk import top_k


def dense(code, features):
    return code.values.new_zeros(*code.values.shape[:-1], features).scatter(-1, code.indices, code.values)


@pytest.fixture(scope="module")
def states():
    return torch.randn(40, 40, 12, generator=torch.Generator().manual_seed(0)) * 30 + 100


@pytest.fixture(scope="module")
def dictionary(states):
    return foldlens.train_dictionary(states, features=128, k=4, batch_size=256, epochs=5, precision="float32")


@given(
    st.sampled_from([1, 7, 64, 100, 512, 4096]), st.integers(1, 32), st.sampled_from([torch.float32, torch.bfloat16])
)
def test_top_k_equals_torchs_even_with_ties(features, k, dtype):
    k = min(k, features)
    scores = torch.randn(9, features, generator=torch.Generator().manual_seed(k)).round(decimals=1).to(dtype)
    values, indices = top_k(scores, k)
    assert torch.equal(values.sort(descending=True).values, scores.relu().topk(k).values)
    assert torch.equal(scores.relu().gather(1, indices), values)
    assert all(len(row.unique()) == k for row in indices)


def test_saelens_loads_our_files_and_gives_the_same_codes(dictionary, states, tmp_path):
    foldlens.save_dictionary(dictionary, tmp_path)
    theirs = SAE.load_from_disk(tmp_path)
    ours = foldlens.load_dictionary(tmp_path)
    code = ours.encode(states)
    assert torch.equal(code.values, dictionary.encode(states).values)
    assert_close(dense(code, 128), theirs.encode(states), atol=1e-3, rtol=1e-4)
    assert_close(ours.decode(code), theirs(states), atol=1e-3, rtol=1e-4)


def test_states_of_another_width_are_refused(dictionary):
    with pytest.raises(foldlens.Refusal, match="12 wide, not 6"):
        dictionary.encode(torch.zeros(2, 6))


@pytest.mark.parametrize("pairs", [False, True])
def test_firing_equals_a_reduction_of_the_dense_code(dictionary, states, pairs):
    code = dictionary.encode(states if pairs else states[0])
    full = dense(code, 128)
    firing = Firing(code, 128)
    full[full <= 0.01] = 0
    assert firing.peaks.tolist() == full.flatten(0, -2).amax(0).tolist()
    assert firing.counts.tolist() == (full > 0).flatten(0, -2).sum(0).tolist()
    live = firing.counts.nonzero()[0]
    assert (firing.counts.max() > PAIR_SITES) == pairs
    for feature, sites in zip(live, firing.strongest(live).to_pylist(), strict=True):
        expected = full[..., feature][full[..., feature] > 0].sort(descending=True).values[:PAIR_SITES].tolist()
        where = tuple(torch.tensor(end) - 1 for end in (sites["i"], sites["j"]) if end)
        assert sites["values"] == expected == full[..., feature][where].tolist()
