"""However an input arrives, its bytes are decoded once and its format is told once."""

import base64
import gzip
import io
import sys
from unittest.mock import Mock

import pytest

from foldlens.proteins import inputs
from foldlens.proteins.input_files import read_corpus, read_input
from foldlens.proteins.uploads import Upload

CONTENTS = gzip.compress(b">p\nGSAWKELVTDMNPQRH\n")
UPLOAD = Upload(input=base64.b64encode(CONTENTS).decode(), encoding="base64")
WAYS_IN = {
    "file": read_input,
    "corpus": lambda path: read_corpus([path]),
    "standard input": lambda _: read_input("-"),
    "request": lambda _: UPLOAD.preview(1),
    "job": lambda _: UPLOAD.read(structures=False),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_an_input_is_decoded_once_and_its_format_told_once(way, tmp_path, monkeypatch):
    path = tmp_path / "p.fasta.gz"
    path.write_bytes(CONTENTS)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CONTENTS)))
    steps = {name: Mock(wraps=getattr(inputs, name)) for name in ("decode", "normalise", "format_of")}
    for name, step in steps.items():
        monkeypatch.setattr(inputs, name, step)
    assert [protein.id for protein in WAYS_IN[way](path).proteins] == ["p"]
    assert {name: step.call_count for name, step in steps.items()} == dict.fromkeys(steps, 1)
