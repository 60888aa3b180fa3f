import copy
import shutil

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from foldlens.models import attention, fusion, tiles
from foldlens.models.block_layout import LAYERS, block_from_checkpoint
from tests.samples import DEVICES, relative_error


@pytest.fixture
def theirs(reference):
    return copy.deepcopy(reference.trunk.blocks[0])


@pytest.fixture
def ours(theirs, esmfold):
    return block_from_checkpoint(copy.deepcopy(theirs.state_dict()), esmfold.widths)


def states(batch=1, length=23):
    generator = torch.Generator().manual_seed(1)
    return torch.randn(batch, length, 48, generator=generator), torch.randn(
        batch, length, length, 16, generator=generator
    )


def largest_error(found, expected):
    """Of the two tracks. Python's own `max` would pass over a NaN in the second."""
    return torch.tensor([relative_error(*tracks) for tracks in zip(found, expected, strict=True)]).max()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("tile", [1, 2000, 1 << 30])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 2e-2)])
@torch.no_grad()
def test_any_tiling_of_a_padded_batch_equals_transformers(ours, theirs, monkeypatch, device, tile, dtype, tolerance):
    monkeypatch.setitem(tiles.TILE_VALUES, device, tile)
    single, pair = states(batch=2)
    lengths = [23, 17]
    mask = torch.arange(23) < torch.tensor(lengths)[:, None]
    found = ours.set_product_dtype(dtype).to(device)(single.to(device), pair.to(device, copy=True), mask.to(device))
    assert {track.dtype for track in found} == {torch.float32}
    for index, end in enumerate(lengths):
        expected = theirs(single[index, None, :end], pair[index, None, :end, :end])
        assert relative_error(found[0][index, :end], expected[0][0]) < tolerance
        assert relative_error(found[1][index, :end, :end], expected[1][0]) < tolerance


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kept", [1, 1 << 30], ids=["recomputed", "kept"])
def test_gradients_equal_transformers(ours, theirs, monkeypatch, device, kept):
    monkeypatch.setattr(attention, "KEPT_WEIGHTS", kept)

    def gradients(block, where):
        inputs = [track.to(where).requires_grad_() for track in states()]
        return torch.autograd.grad(sum(track.sin().sum() for track in block(*inputs)), inputs)

    for found, expected in zip(gradients(ours.to(device), device), gradients(theirs, "cpu"), strict=True):
        assert relative_error(found, expected) < 1e-4


@torch.no_grad()
def test_a_long_protein_equals_transformers(ours, theirs):
    """Large triangle products take another kernel."""
    assert largest_error(ours(*states(length=170)), theirs(*states(length=170))) < 1e-5


@pytest.mark.skipif(not shutil.which("g++"), reason="no C++ compiler")
@torch.no_grad()
@pytest.mark.slow
def test_the_parts_that_a_gpu_compiles_equal_transformers_when_compiled_here(ours, theirs, monkeypatch):
    monkeypatch.setattr(fusion, "compiles", lambda _: True)
    graphs = torch._dynamo.utils.counters["stats"]["unique_graphs"]
    assert largest_error(ours(*states()), theirs(*states())) < 1e-5
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] >= graphs + 4
    assert not torch._dynamo.utils.counters["graph_break"]


@pytest.mark.parametrize("layer", [name for name in LAYERS if name.endswith((".out", ".pair_bias"))])
@torch.no_grad()
def test_the_comparison_notices_any_dropped_sub_layer(ours, theirs, layer):
    ours.get_submodule(layer).weight.zero_()
    assert largest_error(ours(*states()), theirs(*states())) > 1e-2


def test_every_tensor_of_the_checkpoint_is_used_once(theirs):
    used = [source for sources in LAYERS.values() for source in sources]
    assert sorted(used) == sorted({name.rpartition(".")[0] for name in theirs.state_dict()})


class LargestTensor(TorchDispatchMode):
    largest = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        out = function(*args, **(kwargs or {}))
        self.largest = max(
            [
                self.largest,
                *(leaf.numel() for leaf in tree_leaves(out) if torch.is_tensor(leaf) and leaf.is_floating_point()),
            ]
        )
        return out


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.slow
def test_no_tensor_is_cubic_in_the_length(ours, dtype, backward, monkeypatch):
    monkeypatch.setitem(tiles.TILE_VALUES, "cpu", tiles.TILE_VALUES["cpu"] // 8)  # As many rows as at ESMFold's width.
    length = 256
    inputs = [track.requires_grad_(backward) for track in states(length=length)]
    with torch.set_grad_enabled(backward), LargestTensor() as watcher:
        _, pair = ours.set_product_dtype(dtype)(*inputs)
        if backward:
            pair.sum().backward()
    assert length**2 < watcher.largest < length**3 / 2


@pytest.mark.parametrize("shift", [0, 200, -200])
@torch.no_grad()
def test_bfloat16_attention_survives_logits_whose_exponentials_do_not(shift):
    query, key, value = torch.randn(3, 1, 4, 2, 9, 8, generator=torch.Generator().manual_seed(0)).bfloat16() / 8
    found = attention.attend(query, key, value, torch.full((1, 2, 9, 9), shift, dtype=torch.bfloat16))
    expected = torch.nn.functional.scaled_dot_product_attention(query.float(), key.float(), value.float())
    assert relative_error(found, expected) < 0.05
