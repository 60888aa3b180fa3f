from types import SimpleNamespace

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.score_tables import describe_study
from foldlens.atlas.study_records import Figure, Row, Study
from foldlens.atlas.study_store import StudyStore
from foldlens.storage import layout


def test_a_stored_study_serves_no_row_of_too_few_clusters_and_does_not_say_plddt(tmp_path):
    groups = {"all calls": 1, "pLDDT ≥ 70": 5, "pLDDT < 70": 6, "shuffled": None}
    rows = [
        Row(figure="calls", item="disulfide", series=series, value=1, low=None, high=None, groups=count)
        for series, count in groups.items()
    ]
    figure = Figure(name="calls", title="", measure="", note="", missing=["No case was found for: a, pLDDT ≥ 70."])
    path = layout.study_file(tmp_path, "detection", 0)
    path.parent.mkdir()
    stored = Study(name="detection", title="", model="sapling", figures=[figure], rows=rows)
    path.write_text(stored.model_dump_json(), encoding="utf-8")

    study = StudyStore(SimpleNamespace(path=tmp_path, manifest=Atlas().manifest)).one("detection")
    assert [row.series for row in study.rows] == ["confidence < 70", "shuffled"]
    assert study.figures[0].missing[1].endswith("disulfide, all calls has 1; disulfide, confidence ≥ 70 has 5.")
    assert "pLDDT" not in describe_study(study)


def test_the_bundled_circuit_study_says_which_features_it_counts():
    atlas = Atlas()
    reached = len({row["target"] for row in atlas.circuits.rows()})
    routes = atlas.studies.one("circuit").figures[0]
    assert f"into {reached:,} of the {atlas.manifest.circuit.targets:,} features that were traced" in routes.data
