import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldlens import Refusal
from foldlens.proteins import inputs
from foldlens.proteins.input_files import read_corpus, read_input
from foldlens.proteins.inputs import read_contents
from tests.samples import PEPTIDES, SHARED, flat_file, needs_shared

CLEAN = "GSAWKELVTDMNPQRH"


def sequences(contents, **options):
    return [protein.sequence for protein in read_contents(contents, **options).required().proteins]


@pytest.mark.parametrize(
    "contents",
    [
        "gsawkelv tdmn\npqrh\n\n",
        "\ufeff>p\r\nGSAWKELV\r\n\r\nTDMNPQRH\r\n",
        ">p\rGSAWKELV\rTDMNPQRH",
        "   1 gsawkelvtd mnpqrh 16",
        "ORIGIN\n        1 gsawkelvtd mnpqrh\n//\n",
        "; a comment\nMy proteins, from May\n>p\n# another\nGSAWKELVTD\n! and one more\nMNPQRH",
        "GSAWKELVTDMNPQRH*",
        "1\xa0GSAWKELVTD\xa0MNPQRH",
        "GS--AWK.ELVTDMNPQRH",
        gzip.compress(b">p\nGSAWKELVTDMNPQRH", mtime=0),
        ">caf\xe9\nGSAWKELVTDMNPQRH".encode("cp1252"),
        ">p\nGSAWKELVTDMNPQRH".encode("utf-16"),
        b"GSAWKELVTDMNPQRH",
    ],
)
def test_a_sequence_as_people_paste_it_equals_the_clean_one(contents):
    assert sequences(contents) == [CLEAN]


@given(st.text("ACDEFGHIKLMNPQRSTVWY", min_size=1, max_size=200), st.integers(1, 80), st.text("aé β→", max_size=12))
def test_wrapping_and_case_change_nothing(sequence, width, name):
    lines = [sequence[at : at + width].lower() for at in range(0, len(sequence), width)]
    (protein,) = read_contents("\r\n".join([f">p {name}", *lines]).encode(), force_protein=True).proteins
    assert (protein.sequence, protein.name) == (sequence, f"p {name}".strip())


def test_rare_residues_are_replaced_in_place_and_noted():
    (protein,) = read_contents("GSAUKOJBZX").proteins
    assert protein.sequence == "GSACKKXXXX"
    assert "Read 1 U as C." in protein.notes


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (">p1\nGSAW*KELV", r"\(p1\): '\*' at position 5"),
        ("GSA7WK", "'7' at position 4"),
        ("GSAWÉK", "'É' at position 5"),
        ("GSAWK:ELVTD", "complexes are not supported"),
        ("ACGT" * 8, "nucleotides"),
        (" \n", "empty"),
        (">p", "no residues"),
        ("GSAWKELV\n>p\nMKV", "before the first '>'"),
        ("gsaw kelv tdmn\n>p\nMKV", "before the first '>'"),
        ("Entry\tLength\nP1\t5", "no Sequence column"),
        ('{"results": [1]}', "UniProt's layout"),
        (flat_file()[:-30], "cut short"),
        (flat_file().replace("ID   P00974", "XD   P00974"), "only 5 start with an ID line"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (b"PK\x03\x04\x00\x00", "not text"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(contents, message):
    with pytest.raises(Refusal, match=message):
        sequences(contents)


def test_peptides_that_look_like_nucleotides_are_kept_if_short_or_forced():
    assert sequences("GAGAGAGA") == ["GAGAGAGA"]
    assert sequences("GA" * 20, force_protein=True) == ["GA" * 20]


def test_records_get_distinct_safe_ids_and_a_bad_one_costs_no_other():
    headers = ["p1", "P1", "p1_2", "sp|X1|a/b c", "../x", "=1+1", "<b>x"]
    read = read_contents("".join(f">{header}\nMKV\n" for header in headers) + ">bad\nM7K\n")
    assert [protein.id for protein in read.proteins] == ["p1", "P1_3", "p1_2", "X1", "x", "1_1", "b_x"]
    assert [protein.name for protein in read.proteins] == headers
    assert read.refused == ["Record 8 (bad): '7' at position 2 is not a residue."]


def test_a_file_that_inflates_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(inputs, "MAX_BYTES", 1000)
    with pytest.raises(Refusal, match="split it"):
        read_contents(gzip.compress(b"M" * 1001))


@pytest.mark.parametrize("name", ["protein.fasta", "protein.pdb.gz", "data/protein", "protein.docx"])
def test_a_missing_file_is_not_read_as_a_peptide(name):
    with pytest.raises(Refusal, match="There is no file"):
        read_input(name)


@pytest.mark.parametrize("text", ["GS--AWK.ELV", "gs--awk.elv", "GSAWKELV" + " " * 5000, ">a/b.fa\nGSAWKELV"])
def test_text_is_not_taken_for_a_missing_file(text):
    assert read_input(text).proteins[0].sequence == "GSAWKELV"


def test_a_corpus_joins_files_and_folders_and_names_what_it_cannot_read(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "b.fasta").write_text(">p\nGSAW")
    (tmp_path / "inner" / "c.xlsx").write_bytes(b"PK\x03\x04\x00")
    (tmp_path / "a.fasta").write_text(">p\nMKV")
    corpus = read_corpus([tmp_path / "a.fasta", tmp_path / "inner"])
    assert [(protein.id, protein.sequence) for protein in corpus.proteins] == [("p", "MKV"), ("p_2", "GSAW")]
    assert ["c.xlsx" in cause for cause in corpus.refused] == [True]


def table(separator):
    rows = [("Entry", "Protein names", "Organism", "Sequence")]
    rows += [(key, f"{name} (EC 1.1)", "Homo sapiens (Human)", sequence) for key, (name, sequence) in PEPTIDES.items()]
    return "\n".join(separator.join(row) for row in rows) + f"\n{separator * 3}\n"


JSON = json.dumps(
    {
        "results": [
            {
                "primaryAccession": key,
                "organism": {"scientificName": "Homo sapiens"},
                "proteinDescription": {"recommendedName": {"fullName": {"value": name}}},
                "sequence": {"value": sequence},
            }
            for key, (name, sequence) in PEPTIDES.items()
        ]
    }
)


@pytest.mark.parametrize(
    "export",
    [flat_file(), flat_file().replace("\n", "\n \n"), table("\t"), table(","), "My export\n\n" + table(";"), JSON],
)
def test_uniprots_formats_agree(export):
    found = [(protein.id, protein.name, protein.sequence) for protein in read_contents(export).proteins]
    assert found == [(key, f"{name}, Homo sapiens", sequence) for key, (name, sequence) in PEPTIDES.items()]


@needs_shared
def test_real_uniprot_exports_are_read_whole():
    folder = SHARED / "files" / "uniprot"
    for path in folder.iterdir():
        if ".gff" not in path.name:
            read = read_input(path)
            assert read.proteins, path
            assert not read.refused, path
    as_xml, as_fasta = (read_input(folder / name).proteins for name in ("multi_ex.xml.gz", "multi_ex.fasta"))
    assert {(one.id, one.sequence) for one in as_xml} == {(one.id, one.sequence) for one in as_fasta}
    assert len(read_input(folder / "flat_2012_seq.dat").proteins) == 100


@needs_shared
def test_real_fasta_files_keep_their_proteins_and_refuse_their_nucleotides():
    folder = SHARED / "files" / "sequences"
    for name in ("alignment.fasta", "aster_blast.pro", "cas9.fasta", "fa01", "loveliesbleeding.pro", "prot.fasta"):
        read = read_input(folder / name)
        assert (len(read.proteins), read.refused) == ((folder / name).read_text().count(">"), [])
    assert "nucleotides" in read_input(folder / "sweetpea.nu").refused[0]
