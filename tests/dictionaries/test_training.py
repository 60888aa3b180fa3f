from itertools import islice

import pytest
import torch
from torch.nn.functional import normalize
from torch.testing import assert_close

import foldlens
from foldlens.dictionaries import samples, training
from foldlens.dictionaries.gradients import Step, Weights
from foldlens.dictionaries.samples import Samples, write_shard
from foldlens.dictionaries.training import measure
from foldlens.models import tiles
from tests.samples import DEVICES


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def planted(rows, seed):
    """Sums of 3 of 64 hidden directions, far from the origin."""
    directions = normalize(torch.randn(64, 32, generator=seeded()))
    chosen = torch.rand(rows, 64, generator=seeded(seed)).topk(3).indices
    return directions, 50 + 20 * (directions[chosen] * (1 + torch.rand(rows, 3, 1, generator=seeded(seed)))).sum(1)


@pytest.mark.parametrize("device", DEVICES)
def test_gradients_equal_autograds(device):
    generator = seeded()
    batch, *parts = (
        torch.randn(shape, generator=generator).to(device) for shape in [(50, 16), (512, 16), (512,), (512, 16)]
    )
    weights = Weights(parts[0], parts[1] - 10, parts[2])  # Low enough that some of each top k are negative.
    step = Step(weights, weights.encoder, batch, 8)
    assert 0 < (step.code.values == 0).float().mean() < 1

    encoder, bias, decoder = (part.clone().requires_grad_() for part in weights)
    scores = (batch @ encoder.T + bias).relu()
    values, indices = scores.topk(8)
    ((torch.zeros_like(scores).scatter(1, indices, values) @ decoder - batch).square().sum() / 2).backward()
    for tile in (
        slice(0, 512),
        slice(0, 1),
        slice(200, 600),
        slice(int(weights.b_enc.argmin()), int(weights.b_enc.argmin()) + 1),
    ):
        for found, parameter in zip(step.gradients(tile), (encoder, bias, decoder), strict=True):
            assert_close(found, parameter.grad[tile], atol=1e-3, rtol=1e-4)


def test_updating_tile_by_tile_changes_nothing(monkeypatch):
    def trained():
        return foldlens.train_dictionary(planted(500, 1)[1], 64, 3, 128, 3, "float32").W_dec

    at_once = trained()
    monkeypatch.setitem(tiles.TILE_VALUES, "cpu", 100)
    assert_close(trained(), at_once)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_planted_directions_are_found(device, precision):
    directions, states = planted(8000, 1)
    dictionary = foldlens.train_dictionary(states.to(device), 96, 3, 256, 30, precision, learning_rate=5e-3)
    assert_close(dictionary.W_dec.norm(dim=1).cpu(), torch.ones(96))
    assert ((directions @ dictionary.W_dec.cpu().T).amax(1) > 0.95).float().mean() > 0.9
    held_out = planted(2000, 2)[1]
    quality = measure(dictionary, Samples.in_memory(held_out))
    error = dictionary.decode(dictionary.encode(held_out)).cpu() - held_out
    unexplained = float(error.square().sum() / (held_out - held_out.mean(0)).square().sum())
    assert quality.explained_variance == pytest.approx(1 - unexplained, abs=1e-4)
    assert quality.explained_variance > 0.85


def test_restarts_revive_dead_features(monkeypatch):
    initial = training._initial_weights

    def half_dead(*arguments):
        weights = initial(*arguments)
        weights.b_enc[::2] = -100
        return weights

    monkeypatch.setattr(training, "_initial_weights", half_dead)
    states = planted(4000, 1)[1]
    dictionary = foldlens.train_dictionary(states, 64, 3, 256, 20, "float32", learning_rate=5e-3)
    assert measure(dictionary, Samples.in_memory(states)).live_share > 0.9


def test_restarts_do_not_harm_states_that_a_few_directions_dominate(monkeypatch):
    generator = torch.Generator().manual_seed(0)
    states = torch.randn(8000, 32, generator=generator) / torch.arange(1, 33)
    states *= (0.5 * torch.randn(8000, 1, generator=generator)).exp()

    def explained():
        dictionary = foldlens.train_dictionary(states, 256, 8, 1024, 25, "float32", learning_rate=1e-3)
        return measure(dictionary, Samples.in_memory(states)).explained_variance

    restarted = explained()
    monkeypatch.setattr(training, "_LAST_RESTART", 0)
    never_restarted = explained()
    assert restarted != never_restarted  # Or nothing was restarted, and one run is being compared with itself.
    assert restarted > never_restarted - 0.005


def test_a_seed_repeats_a_run_and_the_states_are_left_alone():
    states = planted(500, 1)[1]
    first, again, other = (foldlens.train_dictionary(states, 32, 3, 128, 2, seed=seed).W_dec for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    assert torch.equal(states, planted(500, 1)[1])


def test_shards_hand_out_every_row_once_an_epoch_in_bounded_buffers(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "BUFFER_VALUES", 2048)
    # The first channel numbers the rows. The second would overflow 16 bits, and the third lose its detail.
    count = torch.arange(3000.0)
    rows = torch.stack([count, 1e6 * count.sin(), 5000 + count.cos()], dim=1)
    paths = [tmp_path / f"{index}.safetensors" for index in range(4)]
    for path, part in zip(paths, rows.tensor_split([1, 1000, 2000]), strict=True):
        write_shard(path, {"pair.0": part}, seeded())
    mapped = Samples.mapped(paths, "pair.0")
    in_memory = Samples.in_memory(rows)
    assert_close(mapped.mean, in_memory.mean, atol=0.5, rtol=0)
    assert mapped.scale == pytest.approx(in_memory.scale, rel=1e-4)
    buffers = list(mapped.buffers(seeded()))
    assert max(buffer.numel() for buffer in buffers) <= 2048 + 256 * 3
    found = torch.cat(buffers)
    assert ((found[found[:, 0].argsort()] - rows).abs() <= 2e-3 * rows.std(0)).all()
    epoch = torch.cat(list(islice(mapped.batches(100, seeded()), 30))) * mapped.scale + mapped.mean
    assert epoch[:, 0].round().sort().values.tolist() == count.tolist()


@pytest.mark.parametrize(
    ("states", "options", "message"),
    [
        (torch.zeros(0, 4), {}, "shape"),
        (torch.full((9, 4), torch.nan), {}, "NaN"),
        (torch.ones(9, 4), {"features": 4}, "k between"),
    ],
)
def test_what_cannot_be_trained_is_refused(states, options, message):
    with pytest.raises(foldlens.Refusal, match=message):
        foldlens.train_dictionary(states, **options)
