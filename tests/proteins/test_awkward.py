"""Every file in tests/awkward gives what expected.json says."""

import json
from pathlib import Path

import pytest

from foldlens import Refusal
from foldlens.proteins.input_files import read_corpus, read_input

FOLDER = Path(__file__).parents[1] / "awkward"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
REFUSED = {"alphafold3.json", "boltz.yaml", "saprot_tokens.fasta"}
"""Of the files that may be either read or refused, those that are refused."""


def test_every_file_has_an_expectation():
    assert {path.name for path in FOLDER.iterdir() if path.is_file()} == {*EXPECTED, "expected.json"}


@pytest.mark.parametrize("name", EXPECTED)
def test_an_awkward_file_is_read_rightly_or_refused_by_name(name):
    expected = EXPECTED[name]
    if cause := expected["or_refused"] if name in REFUSED else expected.get("refused"):
        with pytest.raises(Refusal) as refusal:
            read_input(FOLDER / name).required()
        assert cause in str(refusal.value).replace(str(FOLDER / name), "")
        return
    proteins = read_input(FOLDER / name).proteins
    assert [protein.sequence for protein in proteins] == expected["sequences"]
    if "chains" in expected:
        assert len(read_corpus([FOLDER / name]).proteins) == expected["chains"]
    if "note" in expected:
        assert expected["note"] in " ".join(proteins[0].notes)
    if "plddt" in expected:
        assert (proteins[0].structure.confidence is not None) == expected["plddt"]
