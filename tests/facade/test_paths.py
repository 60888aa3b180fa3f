"""Wherever the Python API takes a path, it takes text or a `Path`, and `~` is the home folder."""

from pathlib import Path

import pytest
import torch

import foldlens
from foldlens.storage.layout import BUNDLED


@pytest.fixture(params=[str, Path])
def spell(request, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.fixture(scope="module")
def dictionary():
    return foldlens.load_dictionary(BUNDLED / "dictionaries/pair.0")


def test_a_dictionary_is_saved_and_loaded(spell, dictionary, tmp_path):
    foldlens.save_dictionary(dictionary, spell("~/new/folder"))
    assert (tmp_path / "new/folder/cfg.json").is_file()
    assert torch.equal(foldlens.load_dictionary(spell("~/new/folder")).W_dec, dictionary.W_dec)


def test_a_file_or_an_empty_folder_is_no_dictionary(spell, dictionary, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(foldlens.Refusal, match="file is not a folder"):
        foldlens.save_dictionary(dictionary, spell("~/file"))
    with pytest.raises(foldlens.Refusal, match="file is not a folder"):
        foldlens.load_dictionary(spell("~/file"))
    with pytest.raises(foldlens.Refusal, match=r"Cannot read the dictionary .*cfg\.json"):
        foldlens.load_dictionary(spell("~"))


def test_an_atlas_its_scorer_and_its_input_are_found(spell, language_folder, tmp_path):
    (tmp_path / "atlas").symlink_to(BUNDLED)
    (tmp_path / "scorer").symlink_to(language_folder)
    (tmp_path / "p.fasta").write_text(">p\nGSAWKELVTD")
    atlas = foldlens.open_atlas(spell("~/atlas"), scorer=spell("~/scorer"), device="cpu")
    assert atlas.folder == BUNDLED.resolve()
    assert atlas.read(spell("~/p.fasta")).proteins[0].sequence == "GSAWKELVTD"
    scored = atlas.mutations(spell("~/p.fasta"))
    assert [protein.sequence for protein in scored.proteins] == ["GSAWKELVTD"]


def test_a_model_is_found(spell, esmfold_folder, language_folder, tmp_path):
    (tmp_path / "folding").symlink_to(esmfold_folder)
    (tmp_path / "reading").symlink_to(language_folder)
    assert foldlens.load_model(spell("~/folding"), device="cpu").info.name == "folder:random"
    assert foldlens.SequenceModel(spell("~/reading"), device="cpu").info.name == "folder:language"


@pytest.mark.parametrize("name", ["load_dictionary", "load_model", "open_atlas", "SequenceModel"])
def test_a_missing_folder_is_refused_by_name(spell, name):
    with pytest.raises(foldlens.Refusal, match=r"There is no (folder|model) .*absent|absent is not an atlas"):
        getattr(foldlens, name)(spell("~/absent"))


def test_a_missing_input_is_refused_by_name(spell):
    with pytest.raises(foldlens.Refusal, match=r"There is no file .*absent\.fasta|absent\.fasta: No such file"):
        foldlens.open_atlas().annotate(spell("~/absent.fasta"))
