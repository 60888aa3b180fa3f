"""Folders of files, and what is joined across files."""

import pytest

from foldlens import Refusal
from foldlens.files import write_text
from foldlens.proteins.input_files import read_corpus
from foldlens.proteins.inputs import read_contents

SEQUENCE = "MKLLACDHNGSCKWEH"


def test_a_folder_passes_over_and_lists_what_is_not_protein_data(tmp_path):
    others = {
        ".ipynb_checkpoints/a-checkpoint.fasta": b">old\nMKV",
        "README": b"Sequences\n",
        "about.txt": b"These came from the May screen.\n> Do not share them\nwith anyone at all.",
        "plot.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        "samples.csv": b"sample,yield\nA,1.5",
        "scores.json": b'{"plddt": [90.1]}',
    }
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name, contents in others.items():
        (tmp_path / name).write_bytes(contents)
    with pytest.raises(Refusal, match=r"(?s)no protein.*README"):
        read_corpus([tmp_path]).required()
    (tmp_path / "a.fasta").write_text(f">a\n{SEQUENCE}")
    corpus = read_corpus([tmp_path])
    assert ([protein.id for protein in corpus.proteins], corpus.refused) == (["a"], [])
    listed = {line.split(": ")[0] for line in corpus.passed_over}
    assert listed == {f"Passed over {tmp_path / name.split('/')[0]}" for name in others}


def test_a_faulty_file_of_proteins_is_refused_and_not_passed_over(tmp_path):
    (tmp_path / "download.fasta").write_text("<html>Not found</html>")
    (tmp_path / "typo.txt").write_text("GSA7WKELV")
    (tmp_path / "moved.fasta").symlink_to(tmp_path / "nowhere")
    corpus = read_corpus([tmp_path])
    assert (len(corpus.refused), corpus.passed_over) == (3, [])


def test_linked_folders_are_followed_once(tmp_path):
    for name in ("corpus", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "p.fasta").write_text(f">{name}\n{SEQUENCE}")
    (tmp_path / "corpus" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "corpus" / "second_link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "loop").symlink_to(tmp_path / "corpus")
    corpus = read_corpus([tmp_path / "corpus"])
    assert ([protein.id for protein in corpus.proteins], corpus.refused) == (["elsewhere", "corpus"], [])


def test_each_tools_gff_covers_only_the_kinds_that_it_holds(tmp_path):
    (tmp_path / "p.fasta").write_text(f">sp|P1|TOY\n{SEQUENCE}\n>P2\n{SEQUENCE}")
    (tmp_path / "domains.gff").write_text("P2\tPfam\tprotein_match\t1\t9\t.\t+\t.\tName=PF1\n")
    assert [protein.known.covered for protein in read_corpus([tmp_path]).proteins] == [set(), set()]
    (tmp_path / "signal.gff").write_text("## gff-version 3\nsp|P1|TOY\tSignalP\tsignal_peptide\t1\t5\t0.9\t.\t.\t.\n")
    (tmp_path / "helices.gff").write_text("##gff-version 3\nP1\tTMHMM\tTMhelix\t7\t15\t.\t.\t.\t.\n")
    known = read_corpus([tmp_path]).proteins[0].known
    assert known.sites == (("signal_peptide", 1, 5, None), ("transmembrane", 7, 15, None))
    assert known.covered == {"signal_peptide", "transmembrane"}


def test_long_ids_are_kept_as_far_as_a_file_name_allows(tmp_path):
    names = [f"{'a' * 200}_contig_3", f"{'a' * 200}_x_{'a' * 200}_3", f"{'a' * 200}_y_{'a' * 200}_3"]
    kept, *shortened = read_contents("".join(f">{name}\n{SEQUENCE}\n" for name in names)).proteins
    assert (kept.id, kept.notes) == (names[0], ())
    assert shortened[0].id != shortened[1].id
    for protein, name in zip(shortened, names[1:], strict=True):
        assert protein.id.endswith("a_3")
        assert [name in note for note in protein.notes] == [True]
        write_text(tmp_path / f"{protein.id}_1000.gff3", "")
