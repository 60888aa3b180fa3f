import json

import numpy as np
import pytest
from Bio.Data.PDBData import protein_letters_3to1_extended

from foldlens import Refusal
from foldlens.proteins.input_files import read_corpus, read_input
from foldlens.proteins.inputs import read_contents
from tests.samples import SHARED, needs_shared

FOLDER = SHARED / "files" / "structures"


def pdb(chains, seqres=""):
    lines = [
        f"ATOM  {at:>5}  CA  {name:>3} {chain}{at:>4}    {3.8 * at:8.3f}{0:8.3f}{0:8.3f}  1.00  0.00           C"
        for chain, names in chains.items()
        for at, name in enumerate(names.split(), 1)
    ]
    return seqres + "\n".join(lines)


def test_the_deposited_sequence_includes_unobserved_residues():
    text = pdb({"A": "GLY SER ALA"}, "SEQRES   1 A    5  GLY SER ALA TRP LYS\n")
    assert read_contents(text).proteins[0].sequence == "GSAWK"
    assert read_contents(text.replace("5  GLY SER ALA TRP LYS", "2  GLY SER")).proteins[0].sequence == "GSA"


def test_variants_are_read_as_their_parent_residue():
    assert read_contents(pdb({"A": "GLY MSE HIE CYX ALA SER"})).proteins[0].sequence == "GMHCAS"


def test_one_chain_is_taken_unless_every_distinct_one_is_wanted():
    text = pdb({"A": "GLY SER ALA", "B": "TRP LYS ALA", "C": "GLY SER ALA"})
    assert [one.id for one in read_contents(text, "x").proteins] == ["x_A"]
    assert [one.sequence for one in read_contents(text, chain="B").proteins] == ["WKA"]
    assert [one.id for one in read_contents(text, "x", every_chain=True).proteins] == ["x_A", "x_B"]
    with pytest.raises(Refusal, match="chains are 'A', 'B', 'C'"):
        read_contents(text, chain="Z")


@needs_shared
def test_sequences_equal_each_files_own_table():
    checked = 0
    for name, rows in json.loads((FOLDER / "numbering.json").read_text())["files"].items():
        chains = {}
        for _, chain, position, residue, *_ in rows:
            chains.setdefault(chain, {}).setdefault(position, protein_letters_3to1_extended.get(residue, "X"))
        for path in {FOLDER / name, FOLDER / name.replace(".cif", ".pdb")} & set(FOLDER.iterdir()):
            for chain, letters in chains.items():
                expected = "".join(letters.values())
                if expected.count("X") < len(expected) / 2:
                    assert read_input(path, chain=chain).proteins[0].sequence == expected, (path.name, chain)
                    checked += 1
    assert checked >= 10


@needs_shared
def test_every_awkward_file_with_a_protein_is_read():
    for path in [*FOLDER.glob("*.gz"), *(SHARED / "files" / "esmfold").iterdir()]:
        if path.name == "4p5j.cif.gz":
            with pytest.raises(Refusal, match="no protein chain"):
                read_input(path)
        else:
            assert len(read_input(path).proteins) == 1, path


@needs_shared
def test_coordinates_lie_where_each_files_own_table_puts_them():
    checked = 0
    for name, rows in json.loads((FOLDER / "numbering.json").read_text())["files"].items():
        chains = {}
        for _, chain, position, _, number, insertion, observed in rows:
            chains.setdefault(chain, {}).setdefault(position, ((number, insertion), observed))
        for path in {FOLDER / name, FOLDER / name.replace(".cif", ".pdb")} & set(FOLDER.iterdir()):
            for protein in read_corpus([path]).proteins if name != "4p5j.cif.gz" else []:
                found = zip(protein.structure.authors, protein.structure.observed, strict=True)
                assert list(found) == list(chains[protein.structure.chain].values()), path.name
                checked += 1
    assert checked >= 10


def test_a_gap_in_the_coordinates_is_placed_where_the_chain_is_broken():
    lines = pdb({"A": "GLY ALA ALA ALA TRP"}, "SEQRES   1 A    5  GLY ALA ALA ALA TRP\n").split("\n")
    structure = read_contents("\n".join(lines[:3] + lines[4:])).proteins[0].structure
    assert [author and author.number for author in structure.authors] == [1, 2, None, 4, 5]
    np.testing.assert_allclose(structure.backbone[:, 1, 0], [3.8, 7.6, np.nan, 15.2, 19.0], rtol=1e-6)


@needs_shared
def test_a_structure_goes_to_the_sequence_whose_accession_it_names(tmp_path):
    (chain,) = read_input(FOLDER / "1A8O.cif.gz").proteins
    longer = "MGSW" + chain.sequence[:30] + "W" + chain.sequence[31:] + "KK"
    (tmp_path / "a.fasta").write_text(f">{chain.structure.accessions[0]}\n{longer}\n>other\n{longer}")
    joined, other, _ = read_corpus([tmp_path, FOLDER / "1A8O.cif.gz"]).proteins
    assert (joined.structure.letters, other.structure) == (f"----{chain.sequence}--", None)
    np.testing.assert_array_equal(joined.structure.backbone[4:-2], chain.structure.backbone)
    assert chain.structure.along(chain.sequence[::-1]) is None


@needs_shared
def test_a_prediction_never_passes_for_an_experiment():
    def source(path):
        return read_input(path).proteins[0].structure.source

    assert {source(path) for path in FOLDER.glob("AF-*")} == {"prediction"}
    assert "experiment" not in {source(path) for path in (SHARED / "files" / "esmfold").iterdir()}
    assert {source(path) for path in FOLDER.glob("1A8O*")} == {"experiment"}


@needs_shared
def test_a_predictions_confidence_runs_to_100_and_an_experiment_has_none():
    paths = [*FOLDER.glob("AF-*"), *(SHARED / "files" / "esmfold").iterdir()]
    means = [
        np.mean(found) for path in paths if (found := read_input(path).proteins[0].structure.confidence) is not None
    ]
    assert len(means) >= 4
    assert 20 < min(means) < max(means) <= 100
    assert read_input(FOLDER / "1A8O.pdb.gz").proteins[0].structure.confidence is None
