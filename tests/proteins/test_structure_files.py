"""Structures as simulation, modelling and prediction programs write them."""

import json
from pathlib import Path

import gemmi
import numpy as np
import pytest

from foldlens import Refusal
from foldlens.proteins.formats.structures.chains import read_chains

AWKWARD = Path(__file__).parents[1] / "awkward"
EXPECTED = json.loads((AWKWARD / "expected.json").read_text())
BACKBONE = {"N": -1.25, "CA": 0, "C": 1.25}


def residues(names, *, chain=" ", first=1, x=0.0, y=0.0, segment="", record="ATOM", atoms=BACKBONE, b=0.0, altloc=" "):
    """A straight, bonded stretch that starts at x. The next residue would be at x + 3.8 * len(names)."""
    return "".join(
        f"{record:<6}{1:>5}  {atom:<3}{altloc}{name:<4}{chain}{first + at:>4}    "
        f"{x + 3.8 * at + offset:8.3f}{y:8.3f}{0:8.3f}  1.00{b:6.2f}      {segment:<4}\n"
        for at, name in enumerate(names.split())
        for atom, offset in atoms.items()
    )


def read(text, chain=None):
    return read_chains(text, "x", mmcif="_atom_site." in text, chain=chain, every_chain=chain is None)


def chains(text):
    return {entry.structure.chain: entry.letters for entry in read(text)}


def as_mmcif(text):
    structure = gemmi.read_pdb_string(text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith((".pdb", ".cif"))])
def test_an_awkward_structure_gives_what_is_expected_of_it(name):
    expected = EXPECTED[name]
    text = (AWKWARD / name).read_text()
    if "refused" in expected:
        with pytest.raises(Refusal, match=expected["refused"]):
            read(text)
        return
    entries = read(text)
    assert [entries[0].letters] == expected["sequences"]
    assert len(entries) == expected.get("chains", 1)
    assert ("gap" in " ".join(entries[0].notes)) == (expected.get("note") == "gap")
    assert entries[0].structure.confidence is None


@pytest.mark.parametrize(
    ("name", "letters"),
    [
        ("chain_split_by_ter.pdb", "GKYLEHLEQEHA"),
        ("cut_chain.pdb", "KLKVIYGNNECSQKK"),
        ("imgt_insertions.pdb", "MKTEHCVLDW"),
        ("numbering_skip_unbroken.pdb", "MKTEHCVLDW"),
    ],
)
def test_an_unbroken_chain_is_whole_whatever_its_records_and_numbers(name, letters):
    (entry,) = read((AWKWARD / "right_today" / name).read_text())
    assert entry.letters == letters
    assert "gap" not in " ".join(entry.notes)


FIRST = residues("MET LYS TRP")
FIRST_A = residues("MET LYS TRP", chain="A")
CAP = {"C": 0, "CH3": -1}
WATER = {"OH2": 0}
LAYOUTS = {
    "identical numbers and names": (FIRST + residues("MET LYS PHE", y=20), {"A": "MKW", "B": "MKF"}),
    "a last oxygen and no TER": (
        FIRST + residues("TRP", first=3, x=7.6, atoms={"OXT": 2}) + residues("GLY SER", first=4, y=20),
        {"A": "MKW", "B": "GS"},
    ),
    "a TER in an unbroken chain": (FIRST + "TER\n" + residues("GLY SER", first=4, x=11.4), {"": "MKWGS"}),
    "numbers that wrap": (residues("MET LYS", first=9998) + residues("GLY SER", first=0, x=7.6), {"": "MKGS"}),
    "a TER at a gap of a named chain": (
        FIRST_A + "TER\n" + residues("GLY SER", chain="A", first=9, y=20),
        {"A": "MKWGS"},
    ),
    "a fusion partner's numbers": (
        FIRST_A + residues("GLY", chain="A", first=1001, y=20) + residues("SER", chain="A", first=9, y=40),
        {"A": "MKWGS"},
    ),
    "two chains under one id": (FIRST_A + "TER\n" + residues("GLY SER", chain="A", y=20), {"A": "MKW", "B": "GS"}),
    "CHARMM-GUI's segments and water": (
        residues("MET HSD", chain="P", segment="PROA")
        + residues("GLY HSP", chain="P", first=7, y=20, segment="PROB")
        + residues("TIP3 TIP3", chain="W", y=40, segment="SOLV", atoms=WATER),
        {"P": "MH", "PROB": "GH"},
    ),
    "Amber's caps and ions": (
        residues("ACE", x=-2.6, first=0, atoms=CAP)
        + residues("CYX HIP ASH")
        + residues("NME", first=4, x=10.2, atoms={"N": 0, "C": 1.4})
        + residues("Na+ WAT", first=5, y=20, atoms={"O": 0}),
        {"": "CHD"},
    ),
    "Maestro's cap, which has a CA": (FIRST + residues("NMA", first=4, x=11.4), {"": "MKW"}),
    "terminal and protonated names": (residues("NMET HISH ASPH CYS2 CLYS", chain="A"), {"A": "MHDCK"}),
    "a chain id of two letters": (residues("HISH ALAH LYSH", chain="A"), {"HA": "HAK"}),
    "hydrogens listed last": (FIRST + "TER\n" + residues("MET LYS TRP", atoms={"H": 0, "HA": 1}), {"": "MKW"}),
    "calcium beside the last residue": (FIRST + residues("CA", first=4, x=11, atoms={"CA": 0}), {"": "MKW"}),
    "a free amino acid and a dipeptide": (
        FIRST_A
        + residues("GLU", chain="A", first=501, y=20, record="HETATM")
        + residues("DPN PRO", chain="A", first=601, y=40, record="HETATM"),
        {"A": "MKW"},
    ),
    "a modified residue after a gap": (
        FIRST_A
        + residues("MSE", chain="A", first=9, y=20, record="HETATM")
        + residues("GLY", chain="A", first=10, x=3.8, y=20),
        {"A": "MKWMG"},
    ),
    "a second conformer after the whole first": (
        residues("MET LYS TRP", altloc="A") + residues("MET SER TRP", altloc="B"),
        {"": "MKW"},
    ),
    "frames of a trajectory": (FIRST + "END\n" + residues("GLY SER", y=20) + "END\n", {"": "MKW"}),
    "AutoDock's charges and types": (
        "".join(f"{line[:66]}    {at / 100:6.3f} OA\n" for at, line in enumerate(FIRST_A.splitlines())),
        {"A": "MKW"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_chains_are_told_apart_and_hold_only_their_residues(layout):
    text, expected = LAYOUTS[layout]
    assert chains(text) == expected


def test_a_chain_that_was_given_a_name_is_chosen_by_it_and_keeps_its_own_atoms():
    (second,) = read(FIRST + residues("MET LYS TRP", y=20), chain="B")
    np.testing.assert_array_equal(second.structure.backbone[:, :3, 1], 20)
    assert "called B" in second.notes[-1]


@pytest.mark.parametrize("write", [str, as_mmcif])
def test_a_gap_is_named_even_after_renumbering_unless_the_sequence_is_stated(write):
    text = FIRST_A + residues("GLY SER", chain="A", first=4, x=20)
    assert "gap after position 3 (between TRP 3 and GLY 4)" in read(write(text))[0].notes[-1]
    (stated,) = read(write("SEQRES   1 A    7  MET LYS TRP ALA ALA GLY SER\n" + text))
    assert (stated.letters, stated.notes) == ("MKWAAGS", ())
    assert stated.structure.observed == (True, True, True, False, False, True, True)


def test_atoms_that_contradict_the_stated_sequence_are_noted():
    assert "R2K" in read("SEQRES   1 A    3  MET ARG TRP\n" + FIRST_A)[0].notes[0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: f"{line[:30]} {line[30:]}",
        lambda line: line[:8] + line[9:],
        lambda line: " ".join(line.split()),
        lambda line: line[:40],
        lambda line: f"    {line}",
    ],
)
def test_a_shifted_or_cut_line_is_refused_by_its_number(damage):
    lines = FIRST_A.splitlines()
    lines[4] = damage(lines[4])
    with pytest.raises(Refusal, match=r"Line 5 .* columns"):
        read("\n".join(lines))


@pytest.mark.parametrize(
    ("header", "source", "plddt"),
    [
        ("TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION\n", "prediction", True),
        ("PARENT N/A\n", "prediction", True),
        ("MODEL     1".ljust(80) + "\n", "prediction", True),
        ("MODEL        1\n", "unstated", False),
        ("EXPDTA    THEORETICAL MODEL\n", "prediction", False),
        ("EXPDTA    THEORETICAL MODEL, MODELLER 10.4\nREMARK   6 TEMPLATE: ALPHAFOLD\n", "prediction", False),
        ("TITLE     ALPHAFOLD AS A SEARCH MODEL\nREMARK   3   R VALUE (WORKING SET) : 0.190\n", "experiment", False),
        ("", "unstated", False),
    ],
)
def test_b_factors_are_plddt_only_where_the_file_says_so(header, source, plddt):
    structure = read(header + residues("MET LYS", b=0.8))[0].structure
    assert (structure.source, structure.confidence is not None) == (source, plddt)


@pytest.mark.parametrize(("metric", "expected"), [("pLDDT", [80, 80]), ("QMEANDisCo", None)])
def test_a_model_archive_file_names_its_own_score(metric, expected):
    text = as_mmcif(residues("MET LYS", chain="A", b=0.8)) + f"_ma_qa_metric.name {metric}\n"
    assert read(text)[0].structure.confidence == pytest.approx(expected)


@pytest.mark.parametrize(
    "column", ["id", "type_symbol", "label_alt_id", "label_asym_id", "occupancy", "auth_asym_id", "auth_seq_id"]
)
def test_an_mmcif_file_may_lack_a_column(column):
    text = (AWKWARD / "cif_no_alt_id.cif").read_text().replace(f"_atom_site.{column}\n", "_atom_site.other\n")
    assert list(chains(text).values()) == ["QHFDIVQI"]


def test_a_stated_sequence_too_long_to_align_is_refused():
    with pytest.raises(Refusal, match="20,800 residues, and the limit is 20,000"):
        read(f"SEQRES   1 A 9999 {' ALA' * 13}\n" * 1600 + FIRST_A)
