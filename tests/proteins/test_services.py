import json
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from foldlens import Refusal
from foldlens.proteins import services
from foldlens.proteins.paths import read_input
from foldlens.proteins.services import Services
from tests.samples import SHARED, needs_shared
from tests.servers import Reply

FILES = SHARED / "files"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(services.request.retry, "sleep", lambda _: None)


def entry(accession, sequence):
    return Reply(json.dumps({"primaryAccession": accession, "sequence": {"value": sequence}}))


@needs_shared
def test_an_accession_and_a_pdb_id_read_as_their_files_do(server):
    for name, route, file in [
        (" o00115\n", "/uniprotkb/O00115.json", "uniprot/uniprot_rest_entry_O00115.json"),
        ("1dix", "/download/1DIX.cif", "structures/1dix.cif.gz"),
    ]:
        server.routes[route] = Reply((FILES / file).read_bytes())
        fetched, read = read_input(name).proteins[0], read_input(FILES / file).proteins[0]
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
        (Reply('{"primaryAccession": "P12345", "inactiveReason": {}}'), "deleted or split"),
    ],
)
def test_a_failed_fetch_names_its_cause(server, reply, cause):
    server.routes["/uniprotkb/P12345.json"] = reply
    with pytest.raises(Refusal, match=cause):
        read_input("P12345")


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
