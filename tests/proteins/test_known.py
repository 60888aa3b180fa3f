import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from Bio import SeqIO
from Bio.SeqFeature import ExactPosition

from foldlens import Refusal
from foldlens.proteins.input_files import read_corpus, read_input
from foldlens.proteins.inputs import read_contents
from foldlens.proteins.known_sites import SITE_TYPES, TYPE_OF
from tests.samples import SHARED, flat_file, needs_shared

FOLDER = SHARED / "files" / "uniprot"
SEQUENCE = "MKLLACDHNGSCKWEH"
SITES = (
    ("active_site", 7, 7, None),
    ("disulfide", 6, 6, 12),
    ("disulfide", 12, 12, 6),
    ("ligand_binding", 13, 15, None),
    ("metal_binding", 8, 8, None),
    ("metal_binding", 16, 16, None),
)
FEATURES = [
    ("ACT_SITE", "Active site", 7, 7, "", ""),
    ("DISULFID", "Disulfide bond", 6, 12, "", ""),
    ("BINDING", "Binding site", 13, 15, "CoA", ""),
    ("BINDING", "Binding site", 8, 8, "Zn(2+)", ""),
    ("BINDING", "Binding site", 16, 16, "heme b", "Fe"),
]


def flat(lines):
    return flat_file({"P1": ("Toy", SEQUENCE)}).replace("SQ   ", "".join(f"FT   {line}\n" for line in lines) + "SQ   ")


def new_flat():
    lines = []
    for key, _, start, end, ligand, part in FEATURES:
        lines.append(f"{key:<16}{start}" + f"..{end}" * (start != end))
        lines += [f'{"":16}/{name}="{value}"' for name, value in (("ligand", ligand), ("ligand_part", part)) if value]
    return flat(lines)


def old_flat():
    keys = ["ACT_SITE", "DISULFID", "NP_BIND", "METAL", "METAL"]
    return flat(f"{key:<8} {one[2]:>6} {one[3]:>6}       5-Note." for key, one in zip(keys, FEATURES, strict=True))


def table():
    binding = (
        'BINDING 13..15; /ligand="CoA"; /note="as in ACT_SITE 3; BINDING 4"; BINDING 8; /ligand="Zn(2+)"; '
        'BINDING 16; /ligand="heme b"; /ligand_part="Fe"'
    )
    return f"Entry\tSequence\tActive site\tDisulfide bond\tBinding site\nP1\t{SEQUENCE}\tACT_SITE 7\tDISULFID 6..12\t{binding}\n"  # noqa: E501


def as_json(**extra):
    features = [
        {
            "type": name,
            "location": {"start": {"value": start, "modifier": "EXACT"}, "end": {"value": end, "modifier": "EXACT"}},
            "ligand": {"name": ligand},
            "ligandPart": {"name": part},
        }
        for _, name, start, end, ligand, part in FEATURES
    ]
    return json.dumps({"primaryAccession": "P1", "sequence": {"value": SEQUENCE}, "features": features, **extra})


def xml():
    features = "".join(
        f'<feature type="{name.lower()}"><location><begin position="{start}"/><end position="{end}"/></location>'
        f"<ligand><name>{ligand}</name></ligand><ligandPart><name>{part}</name></ligandPart></feature>"
        for _, name, start, end, ligand, part in FEATURES
    )
    return (
        '<uniprot xmlns="http://uniprot.org/uniprot"><entry><accession>P1</accession><name>TOY</name>'
        f'{features}<sequence length="16">{SEQUENCE}</sequence></entry></uniprot>'
    )


def gff():
    return "##gff-version 3\n" + "".join(
        f"P1\tUniProtKB\t{name}\t{start}\t{end}\t.\t.\t.\tligand={ligand};ligand_part={part}\n"
        for _, name, start, end, ligand, part in FEATURES
    )


@pytest.mark.parametrize(
    "text", [new_flat(), old_flat(), table(), as_json(), xml(), f"{gff()}##FASTA\n>P1\n{SEQUENCE}"], ids=range(6)
)
def test_every_format_gives_the_same_sites(text):
    assert read_contents(text).proteins[0].known.sites == SITES


def test_a_kind_that_a_source_does_not_carry_is_unknown():
    def covered(text):
        return read_contents(text).proteins[0].known.covered

    assert covered(table()) == covered(as_json()) == {site[0] for site in SITES}
    assert covered(new_flat()) == covered(as_json(entryAudit={}, references=[])) == set(SITE_TYPES)
    assert covered(SEQUENCE) == set()


def test_uncertain_and_isoform_sites_are_left_out_and_counted():
    places = {"SIGNAL": "1..?", "TRANSMEM": "<1..9", "MOD_RES": "P1-2:3", "CARBOHYD": "9"}
    (protein,) = read_contents(flat(f"{key:<16}{place}" for key, place in places.items())).proteins
    assert (protein.known.sites, protein.known.left_out) == ((("glycosylation", 9, 9, None),), 3)
    assert set(SITE_TYPES) - protein.known.covered == {"signal_peptide", "transmembrane"}
    assert "Left out 3" in protein.notes[0]


@pytest.mark.parametrize(("cell", "cause"), [("ACT_SITE 70", "not within its 16"), ("7", "not in UniProt's layout")])
def test_a_site_that_cannot_be_placed_refuses_its_record(cell, cause):
    assert cause in read_contents(table().replace("ACT_SITE 7\t", f"{cell}\t")).refused[0]


def test_a_gff_file_needs_its_sequences(tmp_path):
    (tmp_path / "sites.gff").write_text(gff())
    with pytest.raises(Refusal, match="holds no sequences"):
        read_input(tmp_path / "sites.gff").required()
    assert "none was given for P1" in read_corpus([tmp_path]).refused[0]
    (tmp_path / "toy.fasta").write_text(f">sp|P1|TOY\n{SEQUENCE}")
    assert read_corpus([tmp_path]).proteins[0].known.sites == SITES


def test_parquet_tables_give_the_same_sites(tmp_path):
    protein = {"accession": "P1", "sequence": SEQUENCE, "types_covered": "DISULFID;ACT_SITE", "origin": "toys"}
    pq.write_table(pa.Table.from_pylist([protein]), tmp_path / "proteins.parquet")
    with pytest.raises(Refusal, match=r"features\.parquet"):
        read_corpus([tmp_path / "proteins.parquet"])
    features = [
        {"accession": "P1", "type": key, "start": start, "end": end, "ligand": ligand, "is_metal": bool(part)}
        for key, _, start, end, ligand, part in FEATURES
    ]
    pq.write_table(pa.Table.from_pylist(features), tmp_path / "features.parquet")
    (read,) = read_corpus([tmp_path / "proteins.parquet"]).proteins
    assert (read.known.sites, read.known.covered, read.origin) == (SITES, {"disulfide", "active_site"}, "toys")


@needs_shared
def test_real_xml_and_gff_agree():
    as_xml = {one.id: one.known.sites for one in read_input(FOLDER / "multi_ex.xml.gz").proteins}
    joined = read_corpus([FOLDER / "multi_ex.fasta", FOLDER / "multi_ex.gff.gz"])
    assert {one.id: one.known.sites for one in joined.proteins} == as_xml
    assert sum(map(len, as_xml.values())) > 60


@needs_shared
@pytest.mark.filterwarnings("ignore::Bio.BiopythonWarning")
@pytest.mark.parametrize("name", ["flat_2012_seq.dat", "P16235.txt.gz", "Q13454.txt.gz"])
def test_real_flat_files_agree_with_biopythons_features(name):
    data = (FOLDER / name).read_bytes()
    records = SeqIO.parse(io.StringIO((gzip.decompress(data) if name.endswith("gz") else data).decode()), "swiss")
    compared = 0
    for record, protein in zip(records, read_input(FOLDER / name).proteins, strict=True):
        expected = set()
        for feature in record.features:
            start = feature.location.start
            end = feature.location.end
            if feature.type.lower() in TYPE_OF and {type(start), type(end)} == {ExactPosition}:
                bonded = feature.type == "DISULFID"
                expected |= {(start + 1, start + 1), (end, end)} if bonded else {(start + 1, end)}
        assert {(site.start, site.end) for site in protein.known.sites} == expected, record.id
        compared += len(expected)
    assert compared > 3
