import gzip

import pyhmmer
import pytest
from Bio import SwissProt

from foldlens import Refusal
from foldlens.proteins.corpus_joins import join_matches
from foldlens.proteins.domain_tables import read_matches
from foldlens.proteins.input_files import read_corpus
from foldlens.proteins.inputs import read_contents
from foldlens.proteins.known_regions import PFAM, KnownRegion, family_name
from foldlens.proteins.ligands import ligand_name
from foldlens.proteins.sequences import Protein
from tests.samples import SHARED, UBIQUITIN, needs_shared

INTERPROSCAN = (
    "sp|P1|X_HUMAN\tmd5\t96\tPfam\tPF00240\tUbiquitin family\t13\t84\t1.2E-30\tT\t01-01-2026\tIPR000626\tUbiquitin\n"
    "P2\tmd5\t50\tSMART\tSM00213\tubq_7\t1\t40\t1.0E-5\tT\t01-01-2026\t-\t-\n"
)


@pytest.mark.parametrize(
    ("kind", "note", "name"),
    [
        ("zinc_finger", "C2H2-type 2; atypical", "C2H2-type zinc finger"),
        ("domain", "SH3 1", "SH3 domain"),
        ("domain", "Peptidase S1. {ECO:0000255}", "Peptidase S1 domain"),
        ("motif", "DEAD box", "DEAD box"),
        ("repeat", "2-1", ""),
        ("coiled_coil", "", "Coiled coil"),
    ],
)
def test_a_familys_copies_share_one_name(kind, note, name):
    assert family_name(kind, note) == name


def test_a_ligand_has_one_name_however_it_is_spelled():
    spellings = ["Zn(2+)", "Zinc 2; catalytic", "heme b Fe", "heme", "[4Fe-4S] cluster", "GTP", "carbamate", "FMN"]
    names = ["zinc", "zinc", "haem iron", "haem", "iron-sulfur cluster", "ATP or GTP", None, "FAD or FMN"]
    assert list(map(ligand_name, spellings)) == names


@needs_shared
def test_flat_text_has_the_domains_that_biopython_reads():
    path = SHARED / "files/uniprot/flat_2012_seq.dat"
    with path.open() as file:
        expected = {
            (record.accessions[0], int(feature.location.start) + 1, int(feature.location.end))
            for record in SwissProt.parse(file)
            for feature in record.features
            if feature.type == "DOMAIN" and "<" not in str(feature.location) and ">" not in str(feature.location)
        }
    regions = [(one.id, region) for one in read_corpus([path]).proteins for region in one.known.regions]
    assert {(name, region.start, region.end) for name, region in regions if region.type == "domain"} == expected
    assert "Homeobox DNA-binding region" in {region.name for _, region in regions}


@needs_shared
def test_xml_and_gff_give_the_same_regions():
    folder = SHARED / "files/uniprot"
    from_xml = read_contents(gzip.decompress((folder / "multi_ex.xml.gz").read_bytes())).proteins
    from_gff = read_corpus([folder / "multi_ex.fasta", folder / "multi_ex.gff.gz"]).proteins
    regions = [{one.id: one.known.regions for one in proteins} for proteins in (from_xml, from_gff)]
    assert regions[0] == regions[1]
    assert "Kringle domain" in {region.name for region in regions[0]["P00750"]}


def test_a_table_covers_only_the_regions_that_it_has_columns_for():
    cell = 'ZN_FING 2..8; /note=""RING-type; atypical""; ZN_FING ?..9; /note=""RING-type""'
    table = f'Entry,Sequence,Zinc finger,Repeat,Domain\nP1,GSAWKELVTD,"{cell}",,my own words\n'
    (protein,) = read_contents(table).proteins
    assert protein.known.regions == (KnownRegion("zinc_finger", 2, 8, "RING-type zinc finger"),)
    assert protein.known.also_covered == {"repeat"}


def test_interproscans_table_gives_pfam_matches_and_says_which_proteins_were_searched(tmp_path):
    (tmp_path / "scan.tsv").write_text(INTERPROSCAN, encoding="utf-8-sig", newline="\r\n")
    proteins = [Protein(name, "A" * 96) for name in ("P1", "P2", "P3")]
    joined = join_matches(proteins, read_matches(tmp_path / "scan.tsv"), "scan.tsv")
    assert joined[0].known.regions == (KnownRegion("domain", 13, 84, "Ubiquitin family", "PF00240"),)
    assert [one.known.also_covered for one in joined] == [{PFAM}, {PFAM}, set()]
    with pytest.raises(Refusal, match=r"does not fit P1: its domain at 13\.\.84"):
        join_matches([Protein("P1", "A" * 50)], read_matches(tmp_path / "scan.tsv"), "scan.tsv")
    with pytest.raises(Refusal, match="names none of the proteins"):
        join_matches(proteins[2:], read_matches(tmp_path / "scan.tsv"), "scan.tsv")


@pytest.mark.parametrize("program", ["hmmscan", "hmmsearch"])
def test_hmmers_own_domain_table_is_read_from_either_program(tmp_path, program):
    alphabet = pyhmmer.easel.Alphabet.amino()

    def digital(name, letters):
        return pyhmmer.easel.TextSequence(name=name, sequence=letters).digitize(alphabet)

    family = pyhmmer.plan7.Builder(alphabet).build(digital("ubiquitin", UBIQUITIN), pyhmmer.plan7.Background(alphabet))[
        0
    ]
    family.accession = "PF00240.28"
    protein = digital("P1", "P" * 20 + UBIQUITIN + "P" * 10)
    (hits,) = pyhmmer.hmmscan([protein], [family]) if program == "hmmscan" else pyhmmer.hmmsearch([family], [protein])
    with (tmp_path / "hits.txt").open("wb") as file:
        hits.write(file, format="domains")
    ((region,),) = read_matches(tmp_path / "hits.txt").values()
    assert (region.name, region.pfam) == ("ubiquitin", "PF00240")
    assert (region.start, region.end) == (
        hits[0].domains[0].alignment.target_from,
        hits[0].domains[0].alignment.target_to,
    )
    assert region.start == pytest.approx(21, abs=1)


@pytest.mark.parametrize("text", ["", ">P1\nMKV\n", "a\tb\tc\n"])
def test_another_kind_of_file_is_refused_as_a_table_of_domains(tmp_path, text):
    (tmp_path / "other.txt").write_text(text)
    with pytest.raises(Refusal, match=r"other\.txt"):
        read_matches(tmp_path / "other.txt")
