import json
import re

import pytest
from torch.distributions import Categorical, kl_divergence
from typer.testing import CliRunner

import foldlens
from foldlens.atlas.added_tables import growable
from foldlens.atlas.fitted_proteins import sketches_of, write_sketches
from foldlens.atlas.study_records import STUDIES
from foldlens.cli.main import app
from foldlens.models.model import FoldingModel
from foldlens.proteins.sequences import Protein
from foldlens.studies.quality import attribute_output
from foldlens.studies.runner import FIGURES, parts_of
from foldlens.taps import Tap
from tests.commands import contents
from tests.manual import write_inputs

INPUTS = (
    "--structures structures --annotated uniprot.tsv --panel m-csa.tsv --variants clinvar.csv --scans scans.csv "
    "--classes classes.csv"
)


@pytest.fixture
def study(small_atlas, language_folder, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        given = ["study", str(small_atlas.folder), *arguments.split(), "-o", "copy", "--scorer", str(language_folder)]
        done = CliRunner().invoke(app, [*given, "--json", "--precision", "float32"], catch_exceptions=False)
        assert done.exit_code == 0, done.stderr
        return {one["name"]: one for one in json.loads(done.stdout)["items"]}

    return run


def test_studies_say_what_they_lack_share_their_folds_and_keep_what_they_found(
    study, small_atlas, tmp_path, monkeypatch
):
    untouched = contents(small_atlas.folder)
    (bare,) = study("distance").values()
    assert (bare["rows"], bare["figures"][0]["missing"][0][:21]) == ([], "It needs --structures")

    write_inputs(tmp_path, 10)
    found = study(INPUTS)
    assert list(found) == list(STUDIES)
    assert [name for name, one in found.items() if not one["rows"]] == ["labels"]
    assert {one["model"] for one in found.values()} == {"folder:random"}
    measured = {row["figure"] for one in found.values() for row in one["rows"]}
    figures = [figure for one in found.values() for figure in one["figures"]]
    causes = {figure["name"]: " ".join(figure["missing"]) for figure in figures if figure["name"] not in measured}
    expected = {
        **dict.fromkeys(["withheld", "shares", "swapped", "dissociation"], "a language model's labels"),
        **dict.fromkeys(["sweep", "sites_by_depth", "ablation", "ablation_wins"], "needs 6 homology clusters"),
        "calls": "calls no type of site",
        "biochemistry": "No case was found",
        "attribution": "no case of it",
    }
    assert set(causes) == set(expected)
    assert [name for name, cause in expected.items() if cause not in causes[name]] == []
    recycled = next(row for row in found["representations"]["rows"] if row["figure"] == "recycles")
    assert (recycled["item"], recycled["paper"]["model"], recycled["paper"]["value"]) == ("single.0", "ESMFold", 1)
    spliced = {(row["item"], row["series"]): row["value"] for row in found["dictionaries"]["rows"]}
    assert spliced["single.5", "mean alone"] < spliced["single.5", "reconstruction"] < 1

    monkeypatch.setattr(FoldingModel, "fold", None)
    assert study(f"variants {INPUTS}")["variants"] == found["variants"]
    assert study("distance")["distance"] == found["distance"]
    stored = foldlens.open_atlas(tmp_path / "copy").studies()
    assert {one.name: one.model_dump(mode="json") for one in stored} == found
    assert contents(small_atlas.folder) == untouched


def test_fitted_proteins_are_left_out_of_every_input_and_counted(study, small_atlas, tmp_path):
    write_inputs(tmp_path, 8)
    sequences = [line.split(",")[0] for line in (tmp_path / "classes.csv").read_text().splitlines()[1:]]
    growable(small_atlas.stores, tmp_path / "copy")

    def data(arguments):
        found = study(f"distance variants retrieval {INPUTS} {arguments}")
        return [figure["data"] for one in found.values() for figure in one["figures"]], found

    write_sketches(tmp_path / "copy", sketches_of(sequences[:1]))
    lines, _ = data("")
    assert ["7 proteins" in line and "Left out: 1 protein(s)" in line for line in lines] == [True] * 5

    write_sketches(tmp_path / "copy", sketches_of(sequences))
    lines, found = data("")
    assert ["Left out: 8 protein(s)" in line for line in lines] == [True] * 5
    assert [one["rows"] for one in found.values()] == [[], [], []]
    assert "Every protein was fitted on" in found["distance"]["figures"][0]["missing"][0]

    lines, _ = data("--include-fitted")
    assert ["8 proteins" in line and line.endswith("were not left out") for line in lines] == [True] * 5


@pytest.mark.parametrize(
    ("arguments", "cause"), [("bundled", "read-only"), ("bundled distances", "no study 'distances'")]
)
def test_what_cannot_work_is_refused_before_any_work(arguments, cause):
    assert cause in str(CliRunner().invoke(app, ["study", *arguments.split()]).exception)


def test_the_bundled_atlas_has_every_study_beside_each_of_the_papers_figures_that_it_could_measure():
    unmeasured = {"sweep": 5, "recycles": 6, "panel": 8, "calls": 2, "withheld": 1}
    for study in foldlens.open_atlas().studies():
        made = [figure for figures in parts_of(study.name).values() for figure in figures]
        assert [figure.name for figure in study.figures] == made == list(FIGURES[study.name])
        assert (study.model, bool(study.rows)) == ("sapling", True)
        for figure in study.figures:
            given = FIGURES[study.name][figure.name].get("paper", {})
            shown = [row for row in study.rows if row.figure == figure.name and row.paper]
            unlabelled = [key for key in given if study.name == "labels" and re.match(r"pair\.24", key)]
            assert len(given) - len(unlabelled) - len(shown) == unmeasured.get(figure.name, 0), figure.name
            assert figure.note == FIGURES[study.name][figure.name]["note"]


def test_the_outputs_attributions_add_up_to_what_the_code_is_worth_to_it(small_atlas):
    encoder = small_atlas.analyzer.encoder
    source = Tap("single", 3)
    protein = Protein("p", "GSAWKELVTDMNPQ")
    _, fold, codes = encoder.encode(protein)
    bare = fold.states["single.3"] - encoder.dictionaries[source].write(codes[source])
    without = encoder.model.resume(protein.sequence, 3, fold.states | {"single.3": bare})
    real, other = (Categorical(logits=one.distogram.logits) for one in (fold, without))
    found = attribute_output(encoder, source, protein)["mass"].sum()
    assert found == pytest.approx(float(kl_divergence(real, other).mean()), rel=0.05)
