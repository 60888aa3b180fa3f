"""The files of an atlas's own proteins, which need no model."""

import io

from biotite.sequence.io.gff import GFFFile

from foldlens.analysis.annotation_files import WRITERS


def test_an_atlas_proteins_files_hold_its_stored_calls(client, atlases):
    bundled = atlases[1]
    calls = next(one for one in bundled.findings.calls(100).to_pylist() if one["regions"])
    replies = {
        kind: client.get(f"/api/proteins/{calls['id']}/files/{kind}", params={"atlas": bundled.manifest.key})
        for kind in WRITERS
    }
    for kind, reply in replies.items():
        assert reply.headers["Content-Disposition"] == f'attachment; filename="{calls["id"]}.{kind}"'
    spans = [(start, end) for _, _, _, start, end, *_ in GFFFile.read(io.StringIO(replies["gff3"].text))]
    assert spans == [(call["start"], call["end"]) for call in calls["sites"] + calls["regions"]]
    assert f"load {calls['id']}.cif" in replies["pml"].text


def test_a_file_that_cannot_be_made_is_refused_with_its_cause(client):
    assert "has not stored" in client.get("/api/proteins/P01542/files/cif").json()["detail"]
    assert "The kinds are cif" in client.get("/api/proteins/P01542/files/exe").json()["detail"]
