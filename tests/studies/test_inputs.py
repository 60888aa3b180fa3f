from pathlib import Path

import numpy as np
import pytest

from foldlens import Refusal
from foldlens.atlas.atlas import Atlas
from foldlens.features.residue_properties import measure_residues
from foldlens.proteins.geometry import CA, distances
from foldlens.proteins.inputs import read_contents
from foldlens.studies.inputs import Inputs
from foldlens.studies.probes import probe, split
from foldlens.studies.samples import RELATIONS, sample_pairs
from tests.manual import write_inputs
from tests.servers import Reply

TABLES = Path(__file__).parents[1] / "awkward" / "tables"


@pytest.fixture
def read(tmp_path):
    def table(role, text, encoding="utf-8"):
        (path := tmp_path / "table.csv").write_bytes(text.encode(encoding))
        inputs = Inputs()
        if role == "classes":
            inputs.add_classes([path])
            return inputs.classes
        inputs.add_variants(role, [path])
        return {key: [(str(one.change), one.harmful) for one in some] for key, some in inputs.variants[role].items()}

    return table


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("sequence,variant,score\nMKV,K2A,-1.5\nMKV,V3A,0.25\n", "utf-8"),
        ("My scan, é\r\n\r\nScore ; Variant;Sequence\r\n-1,5;p.Lys2Ala;mkv\r\n;;\r\n0,25;v3a;MKV\r\n", "cp1252"),
        ('"sequence"\t"variant"\t"score"\nMKV\tK2A\t−1.5\nMKV\tV3A\t2.5e-1', "utf-16"),
        ("mutant,mutated_sequence,DMS_score\nK2A,MAV,-1.5\nV3A,MKA,0.25\nK2A:V3A,MAA,-9\n", "utf-8-sig"),
    ],
)
def test_a_scan_reads_the_same_however_it_was_saved(read, text, encoding):
    assert read("scans", text, encoding) == {"MKV": [("K2A", True), ("V3A", False)]}


@pytest.mark.parametrize(
    ("role", "text", "cause"),
    [
        ("variants", "sequence,variant,pathogenic\nMKV,K2A,uncertain", "line 2: 'uncertain' is not a label"),
        ("variants", "sequence,variant,pathogenic\n\nMKV,K3A,1", "line 3: K3A does not fit"),
        ("variants", "sequence,variant,label\nMKV,K2A,1", "needs a header .* pathogenic"),
        ("scans", "sequence,variant,score\nMKV,K2A,-1,5", "more cells than the header"),
        ("scans", "sequence,variant,score\nMKV,K2A,inf", "not a number"),
        ("scans", "sequence,variant,score\nMKV,E2E,1", "line 2: E2E does not fit"),
        ("classes", "sequence,ec\nMKV,01/02/2003", "not a code of EC"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(read, role, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(role, text)


def harmful(inputs):
    (variants,) = inputs.variants["scans"].values()
    return {str(one.change): one.harmful for one in variants}


def test_an_ambiguous_score_is_named_with_its_line():
    with pytest.raises(Refusal, match=r"line 2: '1,200' could be 1\.2 or 1200.*\n.*line 5: '2,500'"):
        Inputs().add_variants("scans", [TABLES / "scan_thousands.csv"])


@pytest.mark.parametrize("name", ["scan_assay_case.csv", "scan_assay_control.csv"])
def test_an_assay_is_the_same_in_any_letter_case(name):
    (inputs := Inputs()).add_variants("scans", [TABLES / name])
    assert harmful(inputs) == {"K2A": True, "T3A": True, "E4A": False, "H5A": False}


def test_wild_type_and_silent_rows_are_counted_and_do_not_move_the_median(tmp_path):
    more = [f"MKTEHCVLDWQA,{row}\n" for row in ("WT,1.0", "wild-type,", "p.Glu4=,1.0", "K2A:T3A,1.0", "H5A,NA", "C6A,")]
    (path := tmp_path / "scan.csv").write_text((TABLES / "scan_silent_row.csv").read_text() + "".join(more))
    (inputs := Inputs()).add_variants("scans", [path])
    assert harmful(inputs) == {"K2A": True, "T3A": False}
    assert inputs.left_out["scans"] == [
        "4 wild-type or silent row(s)",
        "1 row(s) of several substitutions",
        "2 row(s) with no value",
    ]


def test_a_panel_keeps_its_long_ids():
    path = TABLES / "panel_long_ids.tsv"
    (inputs := Inputs()).add_proteins("panel", [path])
    ids = [line.split("\t")[0] for line in path.read_text().splitlines()[1:]]
    assert [protein.id for protein in inputs.proteins["panel"]] == ids


def test_codes_that_disagree_or_stop_short_give_no_label(read):
    text = (
        "Sequence\tEC number\tcath\tscop\nMKV\t3.1.1.1; 3.4.-.-\t3.40\t\nMKA\t2.7.7.1; 3.1.4.-\t\tb.1.1.2\nMKW\t\t\t\n"
    )
    assert read("classes", text) == {"MKV": {"EC class": "3", "CATH class": "3"}, "MKA": {"SCOP superfamily": "b.1.1"}}


def test_a_prediction_is_no_experimental_structure_even_by_id(server):
    server.routes["/download/1ABC.cif"] = Reply(Atlas().proteins.folded("P68871").mmcif)
    with pytest.raises(Refusal, match="No protein of --structures"):
        Inputs().add_proteins("structures", ["1abc"])


def test_a_chain_of_only_c_alpha_is_left_out(tmp_path):
    write_inputs(tmp_path, 2)
    first, second = sorted((tmp_path / "structures").iterdir())
    first.write_text("".join(line for line in first.read_text().splitlines(True) if " CA " in line))
    (inputs := Inputs()).add_proteins("structures", [tmp_path / "structures"])
    assert [protein.id for protein in inputs.proteins["structures"]] == [f"{second.stem}_A"]


def test_sampled_pairs_are_what_their_relation_says_and_separation_tells_nothing():
    (protein,) = read_contents(Atlas().proteins.folded("P00323").mmcif).proteins
    backbone = protein.structure.backbone
    residues = measure_residues(protein, backbone)
    drawn = sample_pairs(residues, backbone[:, CA], np.random.default_rng(0))
    i, j = drawn["ends"].T
    assert drawn["apart"] == pytest.approx(distances(backbone[:, CA])[i, j], abs=1e-3)
    own = {name: drawn["relation"] == number for number, name in enumerate(RELATIONS)}
    contacts = own["residue contact"]
    truth = drawn["truth"]
    assert (truth[contacts] == (distances(residues.beta)[i, j] < 8)[contacts]).all()
    for name in ("residue contact", "strand pairing", "helix i to i+4"):
        assert sorted((j - i)[own[name] & truth]) == sorted((j - i)[own[name] & ~truth]) != []
    assert np.median(drawn["apart"][own["helix i to i+4"] & truth]) == pytest.approx(6.2, abs=0.3)
    assert truth[own["strand orientation"]].mean() > 0.7  # Flavodoxin's sheet is parallel.


def test_a_probe_cannot_learn_a_groups_answer_from_that_group():
    groups = np.arange(60).repeat(20)
    target = np.random.default_rng(0).normal(size=60)[groups]
    own_column = np.eye(60)[groups]
    assert len(set(zip(groups, split(groups, 3), strict=True))) == 60
    assert np.corrcoef(probe([own_column], target, np.arange(len(groups))), target)[0, 1] > 0.99
    assert np.corrcoef(probe([own_column], target, groups), target)[0, 1] < 0.1
