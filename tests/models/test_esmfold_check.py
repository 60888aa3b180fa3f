from dataclasses import replace

import pytest
import torch
from typer.testing import CliRunner

from foldlens import Refusal
from foldlens.cli.main import app
from foldlens.models import esmfold, esmfold_check
from foldlens.models.fold import Distogram
from tests.samples import DEVICES, UBIQUITIN


@pytest.mark.parametrize("device", DEVICES)
def test_a_model_is_checked_once_for_each_precision_on_one_copy_of_its_weights(
    esmfold_folder, device, tmp_path, monkeypatch
):
    loads = []
    load = esmfold.load_whole
    monkeypatch.setattr(esmfold, "load_whole", lambda *given, **options: loads.append(1) or load(*given, **options))
    precisions = ("float32", "float32", "bfloat16")
    checks = [esmfold_check.checked_model(str(esmfold_folder), one, device, tmp_path)[0] for one in precisions]
    assert [check and check.passed for check in checks] == [True, None, True]
    assert len(loads) == 3
    assert checks[0].comparisons[0].difference < 1e-4 < checks[2].comparisons[0].difference


@pytest.mark.parametrize("fault", ["a block is skipped", "the distogram is not finite"])
@pytest.mark.slow
def test_a_fault_in_our_code_fails_the_check_and_stops_a_build(esmfold_folder, fault, server, tmp_path, monkeypatch):
    options = ["--model", str(esmfold_folder), "--precision", "float32"]
    assert CliRunner().invoke(app, ["check", *options]).exit_code == 0
    build = esmfold.EsmFold.__init__
    distogram = esmfold.EsmFold.distogram

    def faulty(self, *given):
        build(self, *given)
        self.blocks[2] = lambda single, pair, mask: (single, pair)

    if fault == "a block is skipped":
        monkeypatch.setattr(esmfold.EsmFold, "__init__", faulty)
    else:
        monkeypatch.setattr(esmfold.EsmFold, "distogram", lambda self, pair: distogram(self, pair * torch.nan))
    run = CliRunner().invoke(app, ["check", *options])
    assert (run.exit_code, "FAILED" in run.stdout) == (1, True)
    (tmp_path / "one.fasta").write_text(UBIQUITIN)
    run = CliRunner().invoke(app, ["build", str(tmp_path / "one.fasta"), "-o", str(tmp_path / "atlas"), *options])
    assert "Do not trust" in str(run.exception)
    assert not (tmp_path / "atlas").exists()


def test_a_trained_models_coordinates_show_whether_its_bins_are_where_we_think(sapling):
    fold = sapling.fold(UBIQUITIN)
    assert abs(esmfold_check.edge_offset(fold)) < 0.15
    shifted = replace(fold, distogram=Distogram(fold.distogram.logits, fold.distogram.edges + 0.5))
    assert esmfold_check.edge_offset(shifted) == pytest.approx(-0.5, abs=0.15)


def test_only_esmfold_has_a_reference(tmp_path):
    with pytest.raises(Refusal, match="sapling is not ESMFold"):
        esmfold_check.check_model("sapling", "auto", "cpu", tmp_path)
