import csv
import io
import json
from urllib.parse import unquote

import pytest
from biotite.sequence.io.gff import GFFFile
from molviewspec.nodes import State

from foldlens.analysis.annotation_files import WRITERS
from foldlens.analysis.records import Numbered
from foldlens.sites.records import Check, Site

HOSTILE = ">=1+1;rm\\ -rf <b>\nGSCWKELVCD"


@pytest.fixture(scope="module")
def annotated(small_atlas):
    result = small_atlas.annotate(HOSTILE)
    site = Site(
        type="disulfide", start=3, end=3, score=0.9, plddt=50, partner=9, check=Check(name="", passed=True), features=[]
    )
    numbering = [Numbered(position=at, chain="=A1", number=at - 3, insertion="", observed=True) for at in range(1, 11)]
    protein = result.proteins[0].model_copy(update={"sites": [site], "numbering": numbering})
    model = result.provenance.model.model_copy(update={"name": "x\nsystem rm; y"})
    result = result.model_copy(update={"provenance": result.provenance.model_copy(update={"model": model})})
    return protein, {kind: write(result, protein) for kind, write in WRITERS.items()}


def test_the_table_has_a_row_a_residue_with_its_activations(annotated):
    protein, files = annotated
    rows = list(csv.DictReader(io.StringIO(files["tsv"]), delimiter="\t"))
    assert "".join(row["residue"] for row in rows) == protein.sequence
    assert (rows[2]["sites"], rows[2]["number"], rows[2]["chain"]) == ("disulfide", "0", "'=A1")
    feature = protein.features[0]
    assert float(rows[feature.activations.i[0] - 1][feature.id]) == pytest.approx(feature.max, rel=1e-3)


def test_biotite_reads_the_sites(annotated):
    protein, files = annotated
    ((name, _, kind, start, end, score, *_, attributes),) = GFFFile.read(io.StringIO(files["gff3"]))
    assert (name, kind, start, end, score, attributes["partner"]) == (protein.id, "disulfide_bond", 3, 3, 0.9, "9")
    assert "# Not looked for: active_site" in files["gff3"]


def test_the_scene_is_valid_and_holds_the_structure_and_the_highlight(annotated):
    protein, files = annotated
    State.model_validate_json(files["mvsj"])
    (download,) = json.loads(files["mvsj"])["root"]["children"]
    assert unquote(download["params"]["url"]).partition(",")[2] == protein.mmcif
    assert files["mvsj"].count('"tooltip"') == 1 + sum(bool(one.positions) for one in protein.rankings[4].highlight)


@pytest.mark.parametrize("kind", ["pml", "cxc"])
def test_no_text_of_a_users_becomes_a_command(annotated, kind):
    protein, files = annotated
    assert f" {protein.id}.cif" in files[kind]
    assert not set(";=<\\") & set(files[kind])
    assert not any(line.startswith("system") for line in files[kind].splitlines())
