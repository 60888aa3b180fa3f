import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from filelock import FileLock
from rich.progress import Progress

import foldlens
from foldlens.files import checksum
from foldlens.pipeline import plan
from foldlens.pipeline.build import Source, build_atlas, trace_again
from foldlens.pipeline.context import BuildContext, open_context, write_context
from foldlens.pipeline.runners import on_this_machine
from foldlens.pipeline.state_samples import sample_pairs
from foldlens.proteins.inputs import read_contents
from tests.commands import contents
from tests.samples import PEPTIDES, UBIQUITIN, flat_file


@pytest.fixture
def build(esmfold, small_options):
    def run(folder, corpus=None, reference=None, processes=1, **changes):
        options = small_options.model_copy(update=changes)
        corpus = Source(read_contents(corpus or flat_file()).proteins, ["six.dat"])
        reference = reference and Source(read_contents(reference).proteins, ["known.dat"])
        return build_atlas(
            folder,
            esmfold,
            corpus,
            options,
            Progress(disable=True),
            reference=reference,
            start_runner=on_this_machine(processes),
        )

    return run


def test_the_manifest_records_how_the_atlas_was_made(small_atlas, esmfold):
    manifest = json.loads((small_atlas.folder / "manifest.json").read_text())
    made = manifest["provenance"]
    assert (manifest["format_version"], made["recycles"], made["precision"]) == (2, 0, "float32")
    assert (made["model"]["name"], made["model"]["revision"]) == ("folder:random", esmfold.info.revision)
    assert (manifest["corpus"]["proteins"], manifest["sample"]["held_out"], manifest["options"]["seed"]) == (6, 2, 0)
    assert list(made["dictionaries"]) == esmfold.default_taps
    for tap, recorded in made["dictionaries"].items():
        assert checksum(small_atlas.folder / "dictionaries" / tap / "sae_weights.safetensors") == recorded
    assert not (small_atlas.folder / plan.WORK).exists()


def test_explained_variance_is_that_of_the_held_out_proteins(small_atlas, esmfold, small_options, tmp_path):
    proteins = read_contents(flat_file()).proteins
    sampled = plan.make_plan(tmp_path, esmfold, proteins, [], small_options, {}).sampled
    held = [one.protein.sequence for one in sampled if one.held]
    assert len(held) == 2
    for tap in ("single.0", "single.5", "lm.2"):
        dictionary = foldlens.load_dictionary(small_atlas.folder / "dictionaries" / tap)
        states = torch.cat([esmfold.fold(sequence, 0, [tap]).states[tap] for sequence in held])
        error = dictionary.decode(dictionary.encode(states)) - states
        expected = 1 - float(error.square().sum() / (states - states.mean(0)).square().sum())
        assert small_atlas.manifest.dictionaries[tap].explained_variance == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("tap", ["single.3", "pair.5", "lm.2"])
def test_the_index_equals_encoding_each_protein_afresh(small_atlas, esmfold, tap):
    dictionary = foldlens.load_dictionary(small_atlas.folder / "dictionaries" / tap)
    peaks = {}
    for name, (_, sequence) in PEPTIDES.items():
        code = dictionary.encode(esmfold.fold(sequence, 0, [tap]).states[tap])
        peaks[name] = torch.zeros(dictionary.features).scatter_reduce(
            0, code.indices.flatten(), code.values.flatten(), "amax"
        )
    listed = small_atlas.features(f"{tap}.", limit=1000).items
    assert len(listed) == (torch.stack(list(peaks.values())).amax(0) > 0.01).sum() > 0
    for feature in listed:
        index = int(feature.id.split(".")[2])
        expected = sorted(((float(row[index]), name) for name, row in peaks.items() if row[index] > 0.01), reverse=True)
        examples = small_atlas.feature(feature.id).examples
        assert feature.proteins == len(expected)
        assert [example.protein for example in examples] == [name for _, name in expected[:3]]
        assert [example.max for example in examples] == pytest.approx([peak for peak, _ in expected[:3]], rel=1e-3)


def test_edges_join_adjacent_taps_on_all_four_routes(small_atlas):
    edges = pq.read_table(small_atlas.folder / "edges/0.parquet").to_pylist()
    found = {(*edge["source"].split(".")[:2], *edge["target"].split(".")[:2]) for edge in edges}
    tracks = ("single", "pair")
    spans = ("02", "23", "34", "45")
    assert found == {(source, first, target, last) for source in tracks for target in tracks for first, last in spans}


class Killed(BaseException):
    pass


def test_a_build_stopped_before_every_file_in_turn_repeats_no_finished_one(build, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "_SHARD_PROTEINS", 3)
    monkeypatch.setattr(plan, "_MOST_TRACED", 4)
    monkeypatch.setattr("foldlens.pipeline.build.estimate", lambda *_: (1, 1, 1))
    monkeypatch.setattr("foldlens.pipeline.edge_traces._seconds_per_case", lambda *_: 1)
    options = {"taps": ["single.0", "pair.0", "single.1", "pair.1"], "edge_minutes": 1}
    circuit = build(tmp_path / "unbroken", **options).circuit
    assert circuit.targets == 10 < circuit.possible_targets  # 42 seconds, at four proteins each.

    rename = Path.replace
    met = set()
    written = []

    def stop_once(partial, path):
        if path not in met:
            met.add(path)
            raise Killed
        written.append(path)
        return rename(partial, path)

    monkeypatch.setattr(Path, "replace", stop_once)
    while not (tmp_path / "broken" / "manifest.json").exists():
        try:
            build(tmp_path / "broken", **options)
        except Killed:
            with pytest.raises(foldlens.Refusal, match="not an atlas"):
                foldlens.open_atlas(tmp_path / "broken")
    assert contents(tmp_path / "broken") == contents(tmp_path / "unbroken")
    finished = [
        path
        for path in written
        if path.match("samples/*.safetensors")
        or path.match(f"{plan.WORK}/labels/*")
        or path.parent.name in ("detectors", "proteins", "survey", "traces", "ablations")
        or path.name == "cfg.json"
    ]
    assert len(finished) == len(set(finished)) == 3 + 4 + 4 + 8 + 2 + 1 + 4 + 4


def test_nothing_that_is_there_is_overwritten(build, small_atlas, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "thesis.tex").write_text("years of work")
    with pytest.raises(foldlens.Refusal, match="other files"):
        build(tmp_path / "mine")

    done = shutil.copytree(small_atlas.folder, tmp_path / "done")
    assert build(done, edge_minutes=4) == small_atlas.manifest
    with pytest.raises(foldlens.Refusal, match="a different atlas"):
        build(done, UBIQUITIN)
    assert contents(done) == contents(small_atlas.folder)


def test_unfinished_work_is_resumed_only_by_the_same_build_and_by_one_at_a_time(build, tmp_path, monkeypatch):
    def stop(*_):
        raise Killed

    monkeypatch.setattr("foldlens.pipeline.state_samples.train_tap_dictionary", stop)
    with pytest.raises(Killed):
        build(tmp_path)
    with pytest.raises(foldlens.Refusal, match="a different seed"):
        build(tmp_path, seed=1)
    with FileLock(tmp_path / plan.WORK / "lock"), pytest.raises(foldlens.Refusal, match="Another build"):
        build(tmp_path)


def test_tracing_again_adds_a_table_and_keeps_the_old_one(build, esmfold, small_options, tmp_path):
    assert build(tmp_path, taps=["single.0", "pair.0", "single.1", "pair.1"]).circuit.edges == 0
    options = small_options.model_copy(update={"edge_minutes": 4})
    circuit = trace_again(foldlens.open_atlas(tmp_path).stores, esmfold, [], options, Progress(disable=True))
    assert sorted(path.name for path in (tmp_path / "edges").iterdir()) == ["0.parquet", "1.parquet"]
    assert len(foldlens.open_atlas(tmp_path).stores.circuits.rows()) == circuit.edges > 0


def test_attribution_predicts_ablation_and_beats_a_random_write(small_atlas):
    circuit = small_atlas.manifest.circuit
    assert (circuit.targets, circuit.cases > 50) == (circuit.possible_targets, True)
    assert circuit.spearman > 0.7
    assert circuit.ratios["random"].low > 1


def test_one_residue_is_a_corpus_but_cannot_be_scored(build, tmp_path):
    manifest = build(tmp_path, "M")
    assert {info.explained_variance for info in manifest.dictionaries.values()} == {None}
    assert foldlens.open_atlas(tmp_path).protein("protein").sequence == "M"


def test_near_pairs_are_sampled_far_more_than_their_share_and_weighted_back_to_it(sapling):
    pairs, weights = sample_pairs(sapling.fold(UBIQUITIN), 500, np.random.default_rng(0))
    local = (np.abs(np.arange(76) - np.arange(76)[:, None]) <= 5).ravel()
    assert len(set(pairs)) == 500
    assert local[pairs].mean() > 2 * local.mean()
    assert (weights.sum(), weights @ local[pairs]) == pytest.approx((76**2, local.sum()))


def test_two_processes_build_the_atlas_that_one_does(build, small_atlas, tmp_path):
    build(tmp_path, processes=2, edge_minutes=0)
    shared = foldlens.open_atlas(tmp_path)
    for tap, info in small_atlas.manifest.dictionaries.items():
        assert shared.manifest.dictionaries[tap].explained_variance == pytest.approx(info.explained_variance, abs=0.02)
    np.testing.assert_allclose(shared.protein("P01542").ca, small_atlas.protein("P01542").ca, atol=0.01)


def test_a_plan_reaches_another_process_whole(esmfold, small_options, small_atlas, tmp_path):
    proteins = read_contents(flat_file()).proteins + read_contents(small_atlas.protein("P01542").mmcif).proteins
    ours = plan.make_plan(tmp_path, esmfold, proteins, [], small_options.model_copy(update={"edge_minutes": 1}), {})
    theirs = open_context(write_context(BuildContext(ours, esmfold)), "cpu").plan
    assert theirs == ours
    (sent,), (received,) = (
        [one.protein.structure for one in side.sampled if one.protein.structure] for side in (ours, theirs)
    )
    np.testing.assert_equal(vars(received), vars(sent))


def test_a_reference_gives_labels_and_detectors_and_none_of_its_rows(build, tmp_path):
    """Planted in random sequences: every tryptophan is an active site, and every other cysteine is bonded."""
    random = np.random.default_rng(0)
    rows = ["Entry\tSequence\tActive site\tDisulfide bond"]
    for number in range(80):
        sequence = "".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 30))
        active = [f"ACT_SITE {at}" for at, letter in enumerate(sequence, 1) if letter == "W"]
        bonded = [f"DISULFID {at}" for at, letter in enumerate(sequence, 1) if letter == "C" and random.random() < 0.5]
        rows.append(f"secret{number}\t{sequence}\t{'; '.join(active)}\t{'; '.join(bonded)}")
    manifest = build(tmp_path, reference="\n".join(rows), taps=["lm.0", "pair.0"], features=32, min_steps=200)
    assert (manifest.corpus.proteins, manifest.sample.proteins, manifest.sample.annotated) == (6, 86, 86)

    atlas = foldlens.open_atlas(tmp_path, precision="float32", device="cpu")
    result = atlas.annotate("GSAWKCELVWTD")
    assert [(site.type, site.start) for site in result.proteins[0].sites] == [("active_site", 4), ("active_site", 10)]
    assert [one.type for one in result.detectors if one.called] == ["active_site"]
    assert "disulfide" in result.proteins[0].notes[0]
    # The embedding knows nothing but residue type, so that is all that its labels may say.
    named = [feature for feature in atlas.features(track="lm").items if feature.label_score]
    assert len(named) > 10
    assert sum(feature.kind == "identity" or "site" in feature.label for feature in named) >= 0.9 * len(named)
    tryptophan = next(
        one for one in map(atlas.feature, (one.id for one in named)) if one.evidence.dominant_residue == "W"
    )
    portrait = tryptophan.evidence.portrait
    active = next(row for row in portrait.enrichment if row.type == "active_site")
    assert (active.share, active.background) == (
        pytest.approx(tryptophan.evidence.purity, abs=0.1),
        pytest.approx(0.05, abs=0.02),
    )
    assert next(iter(portrait.logos[0][4])) == "W"
    assert sum(portrait.histogram) == pytest.approx(1, abs=0.03)
    quoted = {
        site.protein for one in atlas.stores.features.evidence([one.id for one in named]).values() for site in one.sites
    }
    assert quoted
    assert quoted <= PEPTIDES.keys()


def test_esmfolds_dictionaries_have_the_papers_sizes(esmfold, small_options, monkeypatch):
    small_options = small_options.model_copy(update={"features": None, "pair_features": None})
    monkeypatch.setattr(esmfold, "widths", type(esmfold.widths)(1024, 128, 32, 32))
    sizes = [plan.plan_dictionary(esmfold, esmfold.tap(tap), 10**6, small_options) for tap in ("single.0", "pair.0")]
    assert [(size.features, size.k, size.batch_size, size.epochs, size.learning_rate) for size in sizes] == [
        (8192, 16, 2048, 10, 4e-4),
        (4096, 16, 8192, 25, 4e-4),
    ]
