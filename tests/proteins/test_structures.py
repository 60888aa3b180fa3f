import json

import pytest
from Bio.Data.PDBData import protein_letters_3to1_extended

from foldlens import Refusal
from foldlens.proteins.paths import read_input
from foldlens.proteins.reading import read_contents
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
