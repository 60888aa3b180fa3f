import io
import json
import os
import sys
import threading
import time
from email.utils import formatdate
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from foldlens import Refusal
from foldlens.proteins.input_files import read_input
from foldlens.proteins.services import http_client
from foldlens.proteins.services.databases import Services
from foldlens.proteins.services.identifiers import is_identifier, read_or_fetch
from tests.samples import SHARED, needs_shared
from tests.servers import Reply

FILES = SHARED / "files"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(http_client, "_FIRST_WAIT_SECONDS", 0)


def entry(accession, sequence):
    return Reply(json.dumps({"primaryAccession": accession, "sequence": {"value": sequence}}))


def structure(**chains):
    columns = "label_atom_id label_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z"
    rows = [
        f"CA {name} {chain} {at} {3.8 * at:.1f} {ord(chain)} 0"
        for chain, names in chains.items()
        for at, name in enumerate(names.split(), 1)
    ]
    return Reply("\n".join(["data_x", "loop_", *(f"_atom_site.{name}" for name in columns.split()), *rows]))


@pytest.fixture
def databases(server):
    """One made-up protein in each service, with an isoform."""
    main = {"primaryAccession": "P01308", "uniProtkbId": "INS_HUMAN", "sequence": {"value": "GSAWK"}}
    renamed = {"primaryAccession": "P99999", "uniProtkbId": "INS2_HUMAN", "sequence": {"value": "MMM"}}

    def search(request):
        known = parse_qs(urlsplit(request.path).query)["query"] == ["id:INS_HUMAN"]
        return Reply(json.dumps({"results": [renamed, main] if known else []}))

    models = {"P01308-2": "GLY TRP LYS", "P01308": "GLY SER ALA TRP LYS"}
    files = {accession: f"/files/AF-{accession}-F1-model_v6.cif" for accession in models}
    listing = [{"uniprotAccession": accession, "cifUrl": server.url + file} for accession, file in files.items()]
    server.routes |= {files[accession]: structure(A=names) for accession, names in models.items()}
    server.routes |= {f"/uniprotkb/P01308{isoform}.json": Reply(json.dumps(main)) for isoform in ("", "-1", "-2")}
    server.routes |= {
        "/uniprotkb/search": search,
        "/uniprotkb/P01308-1.fasta": Reply(">sp|P01308-1|INS_HUMAN\nGSAWK\n"),
        "/uniprotkb/P01308-2.fasta": Reply(">sp|P01308-2|INS_HUMAN Isoform 2\nGWK\n"),
        "/api/prediction/P01308": Reply(json.dumps(listing)),
        "/download/1UBQ.cif": structure(A="MET GLN", b="TRP TRP", B="ILE PHE"),
        "/download/pdb_10021abc.cif": structure(A="ALA GLY"),
    }
    return server


@pytest.mark.parametrize(
    ("given", "name", "sequence"),
    [
        ("INS_HUMAN", "P01308", "GSAWK"),
        ("ins_human", "P01308", "GSAWK"),
        ("sp|P01308|INS_HUMAN", "P01308", "GSAWK"),
        ("P01308-1", "P01308", "GSAWK"),
        ("P01308-2", "P01308-2", "GWK"),
        ("AF-P01308-F1", "AF-P01308-F1", "GSAWK"),
        ("AF-P01308-F1-model_v4", "AF-P01308-F1", "GSAWK"),
        ("AF-P01308-2-F1", "AF-P01308-2-F1", "GWK"),
        ("pdb_00001ubq", "1UBQ_A", "MQ"),
        ("PDB_10021ABC", "pdb_10021abc_A", "AG"),
        ("1UBQ_B", "1UBQ_B", "IF"),
        ("1ubq_b", "1UBQ_b", "WW"),
        ("1ubq.B", "1UBQ_B", "IF"),
        ("pdb_00001ubq:B", "1UBQ_B", "IF"),
    ],
)
def test_an_identifier_is_looked_up_as_what_it_is(databases, given, name, sequence):
    assert is_identifier(given)
    for form in (given, f"\ufeff{given}\r\n".encode(), f"{given}\r\n".encode("utf-16")):
        (protein,) = read_or_fetch(form).proteins
        assert (protein.id, protein.sequence, protein.structure.letters) == (name, sequence, sequence)


def test_an_identifier_on_standard_input_is_looked_up(server, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1ABC\n")))
    with pytest.raises(Refusal, match="has no entry 1ABC"):
        read_input("-")


def test_an_isoform_has_no_known_sites_and_another_model_version_is_noted(databases):
    databases.routes["/uniprotkb/P01308-2.json"] = entry("P01308-2", "GWK")
    assert not read_or_fetch("P01308-2").proteins[0].known.covered
    assert "not version 4" in read_or_fetch("AF-P01308-F1-model_v4").proteins[0].notes[-1]


@pytest.mark.parametrize(
    ("given", "chain", "cause"),
    [
        ("NP_000198.1", None, "RefSeq"),
        ("WP_012345678", None, "RefSeq"),
        ("ENSP00000250971.3", None, "Ensembl"),
        ("UniRef90_P01308", None, "UniRef"),
        ("UPI00000017EA", None, "UniParc"),
        ("AAA59172.1", None, "GenBank"),
        ("INS_HUMAN\nLYSC_CHICK\n", None, "list of 2 identifiers"),
        ("2AAA_HUMAN", None, "no entry named 2AAA_HUMAN"),
        ("AF-P01308-F2", None, "no prediction AF-P01308-F2"),
        ("1UBQ_Z", None, "no protein chain 'Z'"),
        ("1UBQ_A", "B", "names chain 'A'"),
        ("P01308", "A", "only in a PDB"),
    ],
)
def test_an_identifier_that_cannot_be_looked_up_is_refused_by_name(databases, given, chain, cause):
    with pytest.raises(Refusal, match=cause):
        read_or_fetch(given, chain=chain)


@pytest.mark.parametrize("given", ["GSAWKELV", "GS__AWK", "MKVLAAGIW_GSAWK", "1ubq.gz", "1ubq.cif", ">P01308\nMK", ""])
def test_sequences_and_file_names_are_not_identifiers(given):
    assert not is_identifier(given)


@pytest.mark.parametrize("body", ["<html><body>Log in</body></html>", "Service unavailable"])
def test_a_page_in_place_of_a_structure_is_never_read_as_a_protein(server, tmp_path, body):
    server.routes["/download/1UBQ.cif"] = Reply(body, headers={"Content-Type": "text/plain"})
    with pytest.raises(Refusal, match=r"web page|is not the entry 1UBQ"):
        read_or_fetch("1UBQ")
    assert not list(tmp_path.glob("home/downloads/*"))


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:20] + data[21:]])
def test_a_damaged_cache_entry_is_fetched_again_or_named(databases, tmp_path, damage):
    read_or_fetch("1UBQ")
    (cached,) = (tmp_path / "home" / "downloads").iterdir()
    cached.write_bytes(damage(cached.read_bytes()))
    assert read_or_fetch("1UBQ").proteins[0].sequence == "MQ"

    databases.routes["/download/1UBQ.cif"] = Reply(status=403)
    os.utime(cached, (0, 0))
    assert read_or_fetch("1UBQ").proteins[0].sequence == "MQ"
    cached.write_bytes(damage(cached.read_bytes()))
    with pytest.raises(Refusal, match=f"{cached.name}, is damaged"):
        read_or_fetch("1UBQ")


def test_a_look_up_needs_no_home_to_write_in(databases, tmp_path):
    (tmp_path / "home").write_text("A file, so that not even root can write under it.")
    assert read_or_fetch("1UBQ").proteins[0].sequence == "MQ"


@pytest.mark.parametrize("trickles", [False, True])
def test_a_download_that_hangs_ends_at_the_deadline(server, monkeypatch, trickles):
    monkeypatch.setattr(http_client, "DEADLINE_SECONDS", 1)
    over = threading.Event()

    def endless():
        while not over.wait(0.05):
            yield b"#" * trickles

    server.routes["/download/1UBQ.cif"] = lambda _: Reply(endless())
    try:
        with pytest.raises(Refusal, match="no whole reply within 1 seconds"):
            read_or_fetch("1UBQ")
    finally:
        over.set()


@pytest.mark.parametrize("wait", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_a_retry_waits_as_long_as_the_service_asks(server, wait):
    times = []

    def busy_at_first(_):
        times.append(time.monotonic())
        return structure(A="MET GLN") if times[1:] else Reply(status=429, headers={"Retry-After": wait()})

    server.routes["/download/1UBQ.cif"] = busy_at_first
    assert read_or_fetch("1UBQ").proteins[0].sequence == "MQ"
    assert times[1] - times[0] >= 1


@needs_shared
def test_an_accession_and_a_pdb_id_read_as_their_files_do(server):
    for name, route, file in [
        (" o00115\n", "/uniprotkb/O00115.json", "uniprot/uniprot_rest_entry_O00115.json"),
        ("1dix", "/download/1DIX.cif", "structures/1dix.cif.gz"),
    ]:
        server.routes[route] = Reply((FILES / file).read_bytes())
        fetched = read_input(name).proteins[0]
        read = read_input(FILES / file).proteins[0]
        assert (fetched.id.upper(), fetched.sequence, fetched.known) == (read.id.upper(), read.sequence, read.known)
    assert fetched.structure.authors == read.structure.authors


@needs_shared
def test_alphafolds_reply_is_searched_for_the_entry_itself_and_its_file_is_aligned(server):
    recorded = yaml.safe_load((FILES / "services/afdb_api_P05067_cassette.yaml").read_text())
    model = FILES / "structures/AF-A0A009DXE7-F1.cif.gz"
    sequence = read_input(model).proteins[0].sequence
    server.routes["/uniprotkb/P05067.json"] = entry("P05067", "M" * 3 + sequence)
    server.routes["/api/prediction/P05067"] = Reply(recorded["interactions"][0]["response"]["body"]["string"])
    server.routes["/files/AF-P05067-F1-model_v6.cif"] = Reply(model.read_bytes())
    structure = read_input("P05067").proteins[0].structure
    assert (structure.source, sum(structure.observed), len(structure.observed)) == (
        "prediction",
        len(sequence),
        len(sequence) + 3,
    )


def test_a_fetch_is_retried_cached_and_does_without_alphafold(server):
    replies = [Reply(status=503), Reply(status=429), entry("P12345", "GSAWK")]
    server.routes["/uniprotkb/P12345.json"] = lambda _: replies.pop(0)
    for _ in range(2):
        (protein,) = read_input("P12345").proteins
        assert (protein.sequence, protein.structure, "AlphaFold DB has no" in protein.notes[0]) == ("GSAWK", None, True)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=404), "no entry P12345"),
        (Reply(status=500), "Cannot fetch"),
        (Reply("<html>", headers={"Content-Type": "text/html"}), "web page"),
        (Reply("\ufeff\n<!DOCTYPE html><p>Log in", headers={"Content-Type": "application/json"}), "web page"),
        (Reply("Access denied"), "not the entry P12345. It begins: 'Access denied'"),
        (Reply(status=429, headers={"Retry-After": "3600"}), "wait of 3600 seconds"),
        (Reply('{"primaryAccession": "P12345", "inactiveReason": {}}'), "deleted or split"),
    ],
)
def test_a_failed_fetch_names_its_cause_and_is_not_cached(server, reply, cause):
    server.routes["/uniprotkb/P12345.json"] = reply
    with pytest.raises(Refusal, match=cause):
        read_input("P12345")
    server.routes["/uniprotkb/P12345.json"] = entry("P12345", "GSAWK")
    assert read_input("P12345").proteins[0].sequence == "GSAWK"


def test_no_sequence_is_sent_and_a_file_comes_before_an_identifier(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1abc").write_text("MKV")
    assert [read_input(given).proteins[0].sequence for given in ("1abc", "PQRSTV", "1 MKV")] == ["MKV", "PQRSTV", "MKV"]
    assert server.seen == []


def test_a_query_follows_its_pages_up_to_the_limit(server):
    def page(request):
        cursor = int(parse_qs(urlsplit(request.path).query).get("cursor", [0])[0])
        rows = "".join(f"P{cursor}{row}\tGSAWK\tACT_SITE 2\n" for row in range(3))
        link = {"Link": f'<{server.url}/uniprotkb/search?fields=a,b&cursor={cursor + 1}>; rel="next"'}
        return Reply(f"Entry\tSequence\tActive site\n{rows}", headers=link if cursor < 2 else None)

    server.routes["/uniprotkb/search"] = page
    query = 'name:"a&b" AND length:[1 TO 9]'
    assert [protein.id for protein in Services().search(query, 4).proteins] == ["P00", "P01", "P02", "P10"]
    assert parse_qs(urlsplit(server.seen[0].path).query)["query"] == [query]
    assert len(Services().search(query, 100).proteins) == 9
    sample = Services().swiss_prot_sample().proteins
    assert (len({protein.origin for protein in sample}), sample[0].known.covered) == (9, {"active_site"})
