import json
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import typer
from typer.testing import CliRunner

from foldlens import open_atlas
from foldlens.analysis.analyzer import Analyzer
from foldlens.analysis.annotation_files import WRITERS
from foldlens.cli.main import app
from foldlens.settings import Settings
from tests.commands import COMMAND, finished, foldlens, serving, wait_for
from tests.samples import PEPTIDES, UBIQUITIN, flat_file
from tests.servers import Reply


def test_a_killed_build_of_a_uniprot_file_resumes_into_an_atlas_that_serves(tmp_path):
    (tmp_path / "six.dat").write_text(flat_file())
    atlas = tmp_path / "atlas"
    build = ["build", tmp_path / "six.dat", "-o", atlas, "--model", "sapling", "--min-steps", "20"]
    build += ["--edge-minutes", "0.05"]
    with subprocess.Popen([*COMMAND, *build]) as process:
        wait_for(lambda: (atlas / "dictionaries/single.0/cfg.json").exists() or process.poll() is not None)
        process.kill()
    assert not (atlas / "manifest.json").exists()
    trained_at = (atlas / "dictionaries/single.0/sae_weights.safetensors").stat().st_mtime_ns

    resumed = foldlens(*build)
    assert resumed.returncode == 0, resumed.stderr
    assert re.search(r"should take about .*Sampling states", " ".join(resumed.stderr.split()))
    assert (atlas / "dictionaries/single.0/sae_weights.safetensors").stat().st_mtime_ns == trained_at
    with serving("--atlas", atlas) as (_, client):
        assert client.get("/api/proteins/P01542").json()["name"] == "Crambin, Homo sapiens"
        assert finished(client, "GSAWKELV")["result"]["provenance"]["model"]["name"] == "sapling"


def test_a_querys_proteins_are_indexed_with_another_atlass_dictionaries(small_atlas, server, tmp_path):
    entries = {name: PEPTIDES[name][1] for name in ("P01542", "P01501")} | {"P0CG48": UBIQUITIN}
    rows = "".join(f"{name}\t{sequence}\n" for name, sequence in entries.items())
    server.routes["/uniprotkb/search"] = Reply(f"Entry\tSequence\n{rows}")
    build = ["build", "--query", "x", "-o", str(tmp_path / "new"), "--dictionaries", str(small_atlas.folder)]
    assert "--seed has no effect" in str(CliRunner().invoke(app, [*build, "--seed", "1"]).exception)
    run = CliRunner().invoke(app, [*build, "--precision", "float32"])
    assert run.exit_code == 0, run.exception

    new = open_atlas(tmp_path / "new")
    assert (new.manifest.key != small_atlas.manifest.key, new.manifest.corpus.files) == (True, ["UniProt: x"])
    assert new.flow() == small_atlas.flow()
    assert {edge["example"] for edge in new.stores.circuits.rows()} - {None} <= {"P01542", "P01501", "P0CG48"}
    kept = {
        (edge["source"], edge["target"]) for edge in small_atlas.stores.circuits.rows() if edge["example"] == "P01542"
    }
    assert {new.edge(*edge).example for edge in kept} == {"P01542"}
    listed = [ranked for ranked in small_atlas.annotate(UBIQUITIN).proteins[0].features[::10] if ranked.atlas_max]
    assert len(listed) > 5
    for ranked in listed:
        feature = new.feature(ranked.id)
        peak = next(one.max for one in feature.examples if one.protein == "P0CG48")
        assert (feature.label, peak) == (ranked.label, pytest.approx(ranked.max, rel=1e-3))


def test_annotate_prints_only_json_saves_files_and_names_bad_records(small_atlas, tmp_path):
    text = ">../good\nGSAWKELV\n>bad\nM7K\n"
    options = ["--atlas", small_atlas.folder, "--precision", "float32", "--device", "cpu"]
    run = foldlens("annotate", "-", "--json", "-o", tmp_path / "out", *options, input=text)
    assert (run.returncode, run.stderr) == (2, "Record 2 (bad): '7' at position 2 is not a residue.\n")
    assert json.loads(run.stdout) == small_atlas.annotate(text).model_dump(mode="json")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "annotation.json",
        *sorted(f"good.{kind}" for kind in WRITERS),
    ]
    assert (tmp_path / "out" / "annotation.json").read_text() == run.stdout


def test_a_batch_that_was_stopped_keeps_its_finished_results_and_goes_on(small_atlas, tmp_path, monkeypatch):
    def run(text=">a\nGSAWK\n>b\nELVTD\n>c\nMNPQRH"):
        arguments = ["annotate", text, "--json", "-o", str(tmp_path), "--atlas", str(small_atlas.folder)]
        return CliRunner().invoke(app, arguments)

    def fold_two(self, protein):
        folded.append(protein.id)
        assert len(folded) != 3
        return real(self, protein)

    real = Analyzer.annotate_one
    folded = []
    monkeypatch.setattr(Analyzer, "annotate_one", fold_two)
    assert (run().exit_code, sorted(path.name for path in tmp_path.glob("*.cif"))) == (1, ["a.cif", "b.cif"])
    assert "a different input" in str(run(">a\nWWWWW").exception)
    assert [protein["id"] for protein in json.loads(run().stdout)["proteins"]] == ["a", "b", "c"]
    assert folded == ["a", "b", "c", "c"]


def test_mutations_prints_what_python_gives(small_atlas, language_folder):
    options = ["--atlas", str(small_atlas.folder), "--model", str(language_folder)]
    atlas = open_atlas(small_atlas.folder, scorer=str(language_folder))
    printed = CliRunner().invoke(app, ["mutations", "GSAWK", "--json", *options]).stdout
    assert json.loads(printed) == atlas.mutations("GSAWK").model_dump(mode="json")
    assert "Least likely" in CliRunner().invoke(app, ["mutations", "GSAWK", *options]).stdout
    compared = CliRunner().invoke(app, ["mutations", "GSAWK", "--variant", "w4a", *options]).stdout
    assert f"W4A: log-likelihood ratio {atlas.variants('GSAWK', 'W4A').variants[0].llr:+.2f}" in compared


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["annotate", "protein.fasta"], "There is no file protein.fasta"),
        (["annotate", "M" * 2000], "the limit for sapling"),
        (["annotate", "MKV", "--atlas", "absent"], "is not an atlas"),
        (["annotate", "MKV", "-o", Path(__file__).parent], "already holds other files"),
        (["annotate", "P00000"], "UniProt has no entry P00000"),
        (["mutations", "GSAWK", "--variant", "G2D"], "position 2 is S"),
        (["export", "-o", "features.xlsx"], "must end in .csv or .parquet"),
        (["build", "absent.fasta", "-o", "out"], "Cannot read absent.fasta"),
    ],
)
def test_refused_input_exits_2_with_its_cause(arguments, cause, tmp_path):
    run = foldlens(*arguments, cwd=tmp_path)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr
    assert "Traceback" not in run.stderr


def test_a_dead_worker_is_replaced_and_none_outlives_a_killed_server(small_atlas):
    with serving("--atlas", small_atlas.folder) as (process, client):
        server = psutil.Process(process.pid)
        wait_for(server.children)[0].kill()
        assert finished(client, "MKV")["status"] == "done"
        (worker,) = server.children()
        process.kill()
        assert wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 20)


def test_browsing_imports_no_torch():
    code = "import sys, foldlens.cli.main, foldlens.server.app; foldlens.open_atlas(); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_every_command_option_and_setting_is_documented():
    root = Path(__file__).parents[2]
    manual = "".join(path.read_text() for path in [root / "README.md", *root.glob("docs/*.md")])

    def names(command, prefix):
        yield prefix
        yield from (
            option
            for parameter in command.params
            for option in parameter.secondary_opts or parameter.opts[-1:]
            if option[0] == "-"
        )
        for name, inner in getattr(command, "commands", {}).items():
            yield from names(inner, f"{prefix} {name}")

    wanted = [
        *names(typer.main.get_command(app), "foldlens"),
        *(f"FOLDLENS_{name.upper()}" for name in Settings.model_fields),
    ]
    assert len(wanted) > 30
    assert [name for name in wanted if not re.search(rf"{re.escape(name)}(?![\w-])", manual)] == []
