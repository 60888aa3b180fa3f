import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils import parameters_to_vector

import foldlens
from foldlens.files import checksum
from foldlens.models.sapling import weights
from foldlens.models.sapling.network import Shape
from foldlens.models.sapling.training import fit
from foldlens.models.sapling.training.crops import two_segments
from foldlens.models.sapling.training.run import train
from foldlens.proteins.chain_table import read_chains
from tests.samples import UBIQUITIN

SHAPE = Shape(blocks=1, single=32, pair=16, pair_head=16, channels=4)
RECIPE = fit.Recipe(steps=20, pairs=1, crops=((0, 32),), learning_rate=0.05)


@pytest.fixture(scope="module")
def table(sapling, tmp_path_factory):
    """Two pieces of ubiquitin's fold; the second lacks ten residues, and one more lacks its N."""
    backbone = sapling.fold(UBIQUITIN).atoms[:, :5].numpy()
    backbone[60, 0] = np.nan
    rows = [
        {
            "id": name,
            "sequence": "".join(UBIQUITIN[at] for at in kept),
            "residue_number": kept,
            "coords": backbone[kept].ravel(),
        }
        for name, kept in {"whole": list(range(40)), "broken": [*range(10, 25), *range(35, 70)]}.items()
    ]
    path = tmp_path_factory.mktemp("chains") / "chains.parquet"
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


def test_positions_skip_what_a_break_leaves_out(table):
    whole, broken = read_chains(table)
    assert (whole.unbroken, broken.unbroken) == (True, False)
    assert broken.positions.tolist() == [at for at in (*range(1, 16), *range(26, 61)) if at != 51]


def test_a_resumed_run_equals_an_unbroken_one_which_learns_and_folds(table, tmp_path, monkeypatch):
    def run(name):
        train(table, tmp_path / name, SHAPE, RECIPE, device="cpu", compiled=False, processes=1)

    monkeypatch.setattr(fit, "_CHECKPOINT_EVERY", 5)
    run("unbroken")
    log = [json.loads(line) for line in (tmp_path / "unbroken/work/log.jsonl").read_text().splitlines()]
    assert sum(log[-1]["losses"]) < 0.9 * sum(log[0]["losses"])
    assert foldlens.load_model(tmp_path / "unbroken").fold(UBIQUITIN).ca.isfinite().all()

    rate = fit.Recipe.rate
    with monkeypatch.context() as patch:
        patch.setattr(fit.Recipe, "rate", lambda recipe, step: rate(recipe, step) / (step != 12))
        with pytest.raises(ZeroDivisionError):
            run("resumed")
    run("resumed")
    assert checksum(tmp_path / "resumed/model.safetensors") == checksum(tmp_path / "unbroken/model.safetensors")
    assert len((tmp_path / "resumed/work/log.jsonl").read_text().splitlines()) == 4


def test_two_processes_go_on_from_a_model_as_one_does(table, tmp_path):
    recipe = fit.Recipe(steps=3, pairs=1, crops=((0, 32),), learning_rate=0.05)
    for processes in (1, 2):
        train(
            table, tmp_path / str(processes), weights.BUNDLED, recipe, device="cpu", compiled=False, processes=processes
        )
    start, alone, shared = (
        parameters_to_vector(weights.load(folder)[2].parameters())
        for folder in (weights.BUNDLED, tmp_path / "1", tmp_path / "2")
    )
    assert (alone - start).norm() < 0.1 * start.norm()
    assert (shared - alone).norm() < 0.2 * (alone - start).norm()
    assert weights.load(tmp_path / "2")[0].training["after"]["weights"] == checksum(weights.BUNDLED / weights.TENSORS)


@given(st.integers(32, 200), st.integers(0, 100), st.integers(0, 1000))
def test_a_crop_is_at_most_two_runs_inside_its_chain(size, spare, seed):
    kept = two_segments(size + spare, size, np.random.default_rng(seed))
    assert (len(kept), kept[0] >= 0, kept[-1] < size + spare) == (size, True, True)
    assert np.diff(kept).min() == 1
    assert (np.diff(kept) > 1).sum() <= 1
