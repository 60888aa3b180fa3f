"""`refit` from end to end, on the random ESMFold, whose states know a residue's type."""

import json

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import foldlens
from foldlens.cli.main import app
from foldlens.features.label_records import ANNOTATED
from foldlens.pipeline.language_states import language_states


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def planted_table(path, count):
    """Every histidine binds zinc, and a run of tryptophans and tyrosines is a motif."""
    random = np.random.default_rng(0)
    rows = ["Entry\tSequence\tBinding site\tMotif"]
    for number in range(count):
        letters = random.choice(list("ADEFGHIKLMNPQRSTV"), 60)
        start = int(random.integers(50))
        letters[start : start + 8] = random.choice(list("WY"), 8)
        ligands = [f'BINDING {at}; /ligand="Zn(2+)"' for at, letter in enumerate(letters, 1) if letter == "H"]
        motif = f'MOTIF {start + 1}..{start + 8}; /note="Aromatic"'
        rows.append(f"P{number}\t{''.join(letters)}\t{'; '.join(ligands)}\t{motif}")
    path.write_text("\n".join(rows))
    return path


@pytest.fixture(scope="module")
def refitted(small_atlas, tmp_path_factory):
    folder = tmp_path_factory.mktemp("refit")
    done = run(
        "refit",
        small_atlas.folder,
        "--reference",
        planted_table(folder / "sites.tsv", 120),
        "--fold",
        60,
        "-o",
        folder / "atlas",
        "--precision",
        "float32",
    )
    assert done.exit_code == 0, done.output
    assert "| metal_binding (zinc) | yes |" in done.stdout
    return folder / "atlas"


def test_a_refitted_atlas_calls_what_was_planted_in_every_output(refitted, small_atlas, tmp_path):
    sequence = "GSAHKELHTDGSWYWWYWYYAKELVTDNPQ"
    done = run("annotate", sequence, "--atlas", refitted, "-o", tmp_path, "--precision", "float32")
    result = json.loads((tmp_path / "annotation.json").read_text())
    (protein,) = result["proteins"]
    assert [(site["start"], site["ligand"], site["group"]) for site in protein["sites"]] == [
        (4, "zinc", 1),
        (8, "zinc", 1),
    ]
    (region,) = protein["regions"]
    assert (region["type"], region["name"]) == ("motif", "Aromatic motif")
    assert (region["start"], region["end"]) == pytest.approx((13, 20), abs=1)
    assert {one["type"] for one in result["detectors"] if one["called"]} == {"metal_binding", "motif"}

    assert "H4 H8" in done.stdout
    assert "Aromatic motif" in done.stdout
    assert "Name=Aromatic motif" in next(tmp_path.glob("*.gff3")).read_text()
    assert next(tmp_path.glob("*.tsv")).read_text().count("\tAromatic motif\t") == region["end"] - region["start"] + 1
    assert "select motif_1," in next(tmp_path.glob("*.pml")).read_text()
    # What users stored is tied to the atlas's key, which stays.
    assert foldlens.open_atlas(refitted).manifest.key == small_atlas.manifest.key


def test_the_scores_show_that_unrelated_proteins_give_phmmer_nothing_to_copy(refitted):
    zinc, *_ = (one for one in foldlens.open_atlas(refitted).stores.sites.heads.comparisons if one.variety == "zinc")
    assert zinc.dense.best_recall > 0.9
    assert zinc.transfer.best_recall < 0.1
    assert f"| metal_binding (zinc) | {zinc.known} | {zinc.dense.best_recall:.2f} /" in run("scores", refitted).stdout


def test_heads_go_with_their_dictionaries_and_changed_weights_are_refused(refitted, tmp_path):
    (tmp_path / "new.fasta").write_text(">new\nGSAHKELHTD\n")
    assert run("build", tmp_path / "new.fasta", "--dictionaries", refitted, "-o", tmp_path / "new").exit_code == 0
    assert len(foldlens.open_atlas(tmp_path / "new").annotate("GSAHKELHTD").proteins[0].sites) == 2
    with (tmp_path / "new/heads/0.safetensors").open("ab") as file:
        file.write(b" ")
    with pytest.raises(foldlens.Refusal, match="is not the file that was scored"):
        foldlens.open_atlas(tmp_path / "new").annotate("GSAHKELHTD")


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [(5, [], "scoring needs 20"), (30, ["--tap", "pair.0"], "one of the atlas's lm taps")],
)
def test_what_cannot_be_fitted_is_refused_before_anything_is_written(small_atlas, tmp_path, count, options, cause):
    table = planted_table(tmp_path / "sites.tsv", count)
    with pytest.raises(foldlens.Refusal, match=cause):
        run("refit", small_atlas.folder, "--reference", table, "-o", tmp_path / "atlas", *options)
    assert not (tmp_path / "atlas").exists()


@pytest.mark.parametrize("layer", [0, 1, 2])
def test_states_without_a_fold_equal_the_folds_and_are_not_computed_twice(esmfold, tmp_path, monkeypatch, layer):
    sequences = ["GSAWKELVTD", "M", "NPQRXHACDEFGHIK", "M"]
    expected = torch.cat([esmfold.fold(one, 0, [f"lm.{layer}"]).states[f"lm.{layer}"] for one in sequences])
    torch.testing.assert_close(torch.cat(esmfold.language_states(sequences, layer)), expected, atol=1e-4, rtol=1e-4)

    language_states(tmp_path, esmfold, layer, sequences[:2], lambda _: None)
    computed = []
    real = esmfold.language_states
    monkeypatch.setattr(esmfold, "language_states", lambda some, layer: computed.extend(some) or real(some, layer))
    stored = language_states(tmp_path, esmfold, layer, sequences, lambda _: None)
    torch.testing.assert_close(stored.float(), expected, atol=1e-2, rtol=1e-3)
    assert computed == [sequences[2]]


def test_a_refitted_atlas_stores_the_calls_that_annotating_its_proteins_gives(refitted, tmp_path):
    (tmp_path / "new.fasta").write_text(">planted\nGSAHKELHTDGSWYWWYWYYAKELVTDNPQ\n")
    run("add-proteins", refitted, tmp_path / "new.fasta", "-o", tmp_path / "grown", "--precision", "float32")
    atlas = foldlens.open_atlas(tmp_path / "grown", precision="float32")
    called = 0
    for name, sequence in atlas.stores.proteins.sequences():
        stored = atlas.stores.findings.of(name)
        (live,) = atlas.annotate(sequence).proteins
        assert [(site.start, site.ligand, site.group) for site in stored.sites] == [
            (site.start, site.ligand, site.group) for site in live.sites
        ]
        assert [site.score for site in stored.sites] == pytest.approx([site.score for site in live.sites], abs=2e-3)
        assert [(one.start, one.name) for one in stored.regions] == [(one.start, one.name) for one in live.regions]
        called += len(stored.sites)
    assert called
    # What is notable depends on the rest of the atlas, so only the last protein's was stored for this one.
    assert name == "planted"
    assert [(one.id, one.label) for one in stored.notable] == [(one.id, one.label) for one in live.notable]
    assert len(list((refitted / "findings").iterdir())) == 1


def test_features_of_the_trunk_are_named_for_what_was_planted_too(refitted):
    features = foldlens.open_atlas(refitted).features(track="single", limit=200).items
    named = {feature.label.partition(":")[0] for feature in features if feature.label_origin == ANNOTATED}
    assert named
    assert named <= {"Aromatic motif", "Zinc-binding site"}
