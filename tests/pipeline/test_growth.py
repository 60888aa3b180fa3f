"""`add-proteins` and `add-tap` on the random ESMFold, each against a way to the same answer that joins no tables."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from rich.progress import Progress
from safetensors.torch import load_file
from typer.testing import CliRunner

import foldlens
from foldlens.atlas.atlas import Atlas
from foldlens.atlas.fitted_proteins import read_fitted
from foldlens.cli.main import app
from foldlens.pipeline import growth, joined_atlases
from foldlens.pipeline.build import Source, build_atlas, index_again
from foldlens.proteins.mmcif_writer import to_mmcif
from foldlens.proteins.sequences import Protein
from foldlens.storage.stored_atoms import unpack_atoms
from foldlens.taps import Tap
from tests.commands import contents

QUIET = Progress(disable=True)
NEW = [Protein("magainin", "GIGKFLHSAKKFGKAFVGEIMNS"), Protein("trp-cage", "NLYIQWLKDGGPSSGRPPPS")]


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--precision", "float32"], catch_exceptions=False)


def opened(folder):
    return foldlens.open_atlas(folder, precision="float32", device="cpu")


def write_fasta(path, proteins):
    path.write_text("".join(f">{protein.id}\n{protein.sequence}\n" for protein in proteins))
    return path


def own_proteins(atlas):
    return [Protein(*row) for row in atlas.stores.proteins.sequences()]


def random_proteins(count):
    random = np.random.default_rng(0)
    return [Protein(f"r{at}", "".join(random.choice(list("ADEFGHIKLMNPQRSTVWY"), 50))) for at in range(count)]


def test_added_proteins_give_the_atlas_that_indexing_them_all_would(small_atlas, esmfold, tmp_path):
    before = contents(small_atlas.folder)
    own = own_proteins(small_atlas)
    done = run(
        "add-proteins", small_atlas.folder, write_fasta(tmp_path / "new.fasta", own[:1] + NEW), "-o", tmp_path / "grown"
    )
    assert "Added 2 protein(s)" in done.stdout
    assert contents(small_atlas.folder) == before
    index_again(tmp_path / "whole", small_atlas.stores, esmfold, Source(own + NEW, []), 3, QUIET)

    def columns(name):
        return (pq.read_table(tmp_path / atlas / name).to_pydict() for atlas in ("grown", "whole"))

    found, expected = columns("features.parquet")
    assert (found["id"], found["proteins"]) == (expected["id"], expected["proteins"])
    assert found["frequency"] == pytest.approx(expected["frequency"], abs=1e-3)
    assert found["max"] == pytest.approx(expected["max"], rel=1e-3)
    assert np.abs(np.subtract(found["residues"], expected["residues"])).mean() < 0.005
    found, expected = columns("examples.parquet")
    assert found["feature"] == expected["feature"]
    assert found["max"] == pytest.approx(expected["max"], rel=1e-3)

    grown = opened(tmp_path / "grown")
    assert grown.protein("magainin").sequence == NEW[0].sequence
    assert grown.protein(own[0].id) == small_atlas.protein(own[0].id)
    assert grown.annotate(NEW[1].sequence).proteins[0].similar[0].id == "trp-cage"
    assert grown.stores.circuits.rows() == small_atlas.stores.circuits.rows()


def test_an_id_keeps_its_meaning_and_a_finished_atlas_is_not_overwritten(small_atlas, esmfold, tmp_path):
    own = own_proteins(small_atlas)
    for proteins, folder, message in [
        ([Protein(own[0].id, NEW[0].sequence)], tmp_path, "with another sequence"),
        (own, tmp_path, "already has all"),
        (NEW, small_atlas.folder, "already holds a finished atlas"),
    ]:
        with pytest.raises(foldlens.Refusal, match=message):
            growth.add_proteins(folder, small_atlas.stores, esmfold, Source(proteins, []), QUIET)
    assert list(tmp_path.iterdir()) == []


def test_an_added_lm_tap_is_trained_on_other_proteins_and_keeps_what_users_stored(small_atlas, server, tmp_path):
    edited = small_atlas.features().items[0].id
    opened(small_atlas.folder).edit_label(edited, "mine")
    fit_on = write_fasta(tmp_path / "fit.fasta", random_proteins(40))
    sizes = ["--features", 32, "--min-steps", 30]
    done = run("add-tap", small_atlas.folder, "lm.1", "--fit-on", fit_on, *sizes, "-o", tmp_path / "grown")
    assert "| lm.1 | 32 |" in done.stdout

    grown = opened(tmp_path / "grown")
    assert grown.manifest.dictionaries["lm.1"].training_rows == 39 * 50
    assert len(read_fitted(grown.folder)) >= len(read_fitted(small_atlas.folder)) + 40
    weights = load_file(grown.folder / "dictionaries/lm.1/sae_weights.safetensors")
    assert (weights["W_enc"].dtype, weights["W_dec"].dtype) == (torch.float16, torch.float16)
    # A feature's maximum counts the proteins that it was trained on, which the atlas does not hold.
    for trained_on in random_proteins(3):
        for feature in grown.annotate(trained_on.sequence).proteins[0].features:
            if feature.tap == "lm.1" and feature.atlas_max:
                assert feature.max <= 1.01 * feature.atlas_max
    assert not list(grown.folder.glob(".foldlens-*"))
    assert grown.feature(edited).label == "mine"
    old = small_atlas.features(limit=10_000).items[-1].id
    assert grown.feature(old).model_dump(exclude={"similar"}) == small_atlas.feature(old).model_dump(
        exclude={"similar"}
    )

    protein = own_proteins(grown)[0]
    live = {one.id: one.max for one in grown.annotate(protein.sequence).proteins[0].features}
    stored = {
        name: example.max
        for name in live
        if name.startswith("lm.1.")
        for example in grown.feature(name).examples
        if example.protein == protein.id
    }
    assert stored
    assert stored == pytest.approx({name: live[name] for name in stored}, rel=0.01)


def test_a_stopped_run_resumes_and_a_new_last_tap_finds_the_relatives(esmfold, small_options, tmp_path, monkeypatch):
    options = small_options.model_copy(update={"taps": ["pair.0"]})
    build_atlas(tmp_path / "old", esmfold, Source([*NEW, *random_proteins(3)], []), options, QUIET)
    old = opened(tmp_path / "old").stores

    def add(tap, **more):
        growth.add_tap(
            tmp_path / "grown", old, esmfold, Tap.parse(tap), options, QUIET, reference=Source([], []), **more
        )

    with pytest.raises(foldlens.Refusal, match=r"already has pair\.0"):
        add("pair.0")
    with pytest.raises(foldlens.Refusal, match="is for lm taps"):
        add("single.1", fit_on=NEW)
    with monkeypatch.context() as patched:
        patched.setattr(joined_atlases, "write_map", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            add("single.1")
    with pytest.raises(foldlens.Refusal, match="unfinished work with a different taps"):
        add("single.0")
    add("single.1")

    nearest = opened(tmp_path / "grown").annotate(NEW[0].sequence).proteins[0].similar[0]
    assert (nearest.id, nearest.similarity) == ("magainin", pytest.approx(1, abs=0.01))
    assert nearest.shared_features[0].startswith("single.1.")


def test_an_added_lm_tap_runs_no_trunk_on_the_atlas_s_own_proteins(
    small_atlas, esmfold, small_options, tmp_path, monkeypatch
):
    monkeypatch.setattr(esmfold, "finish", lambda *_: pytest.fail("A protein was folded."))
    tap = Tap.parse("lm.1")
    growth.add_tap(tmp_path, small_atlas.stores, esmfold, tap, small_options, QUIET, reference=Source([], []))
    assert opened(tmp_path).features(track="lm", block=1).items


def test_a_released_atlas_s_structures_are_the_same_once_they_are_stored_as_atoms(tmp_path):
    released = Atlas(Path(__file__).parents[1] / "released" / "atlas")
    (table,) = joined_atlases._shards(released)
    for row in table.to_pylist():
        made = to_mmcif(row["sequence"], unpack_atoms(row["atoms"]), np.array(row["plddt"]), released.model)
        assert made == released.proteins.folded(row["id"]).mmcif
