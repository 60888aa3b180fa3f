"""What foldlens 0.1.0 stored opens whole, and is still there when its atlas has grown."""

import json
import shutil
import sqlite3
from importlib.resources import files
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from alembic import command
from alembic.config import Config
from fastapi.testclient import TestClient
from rich.progress import Progress
from sqlalchemy import MetaData, create_engine, text

import foldlens
from foldlens.atlas.atlas import Atlas
from foldlens.catalog.edits import Edits
from foldlens.jobs.leases import Leases
from foldlens.jobs.queue import open_jobs
from foldlens.pipeline.build import Source, index_again
from foldlens.proteins.sequences import Protein
from foldlens.server.app import create_app
from foldlens.storage.manifest import read_manifest
from foldlens_workers.worker import Worker

HERE = Path(__file__).parent
TINY = HERE / "atlas"
KEYS = {"bundled": "f6b79eacbdd4cdb8", "tiny": "7f63c39fc7bce5b1"}
DICTIONARY_KEYS = {"bundled": "9bd953f2088fc59d", "tiny": "07c7897b756eeb0e"}
DROPPED_FIELDS = {"caution"}
"""A detector's caution is also among its protein's notes, which stay."""


def reflected(engine):
    schema = MetaData()
    schema.reflect(engine)
    return [table for table in schema.sorted_tables if table.name != "alembic_version"]


@pytest.fixture(scope="module")
def stored():
    """The released catalog's rows, by table."""
    engine = create_engine(f"sqlite:///{(HERE / 'catalog.sqlite').as_uri()}?immutable=1&uri=true")
    with engine.connect() as connection:
        rows = {
            table.name: list(map(dict, connection.execute(table.select()).mappings())) for table in reflected(engine)
        }
    engine.dispose()
    return rows


@pytest.fixture
def released(catalog_settings, stored):
    """An engine for the released catalog, not yet migrated: its own file, or its rows in Postgres."""
    if catalog_settings.database_url is None:
        catalog_settings.home.mkdir()
        shutil.copyfile(HERE / "catalog.sqlite", catalog_settings.catalog)
        engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(catalog_settings.catalog))
    else:
        engine = create_engine(catalog_settings.database_url.get_secret_value().replace("://", "+psycopg://"))
        config = Config()
        config.set_main_option("script_location", str(files("foldlens_migrations")))
        with engine.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "0005")
            for table in reflected(connection):
                connection.execute(table.insert(), stored[table.name])
            connection.exec_driver_sql("SELECT setval('label_edits_id_seq', max(id)) FROM label_edits")
    yield engine
    engine.dispose()


@pytest.fixture
def serve(released, catalog_settings):
    engines = []

    def start(*folders):
        jobs = open_jobs(catalog_settings)
        engines.append(jobs.engine)
        return TestClient(
            create_app([Atlas(folder, Edits(jobs.engine)) for folder in folders], jobs, catalog_settings),
            base_url="http://localhost",
        )

    yield start
    for engine in engines:
        engine.dispose()


def changed(source, folder, dictionaries):
    """A copy of an atlas, in which each of these taps has that checksum. A new tap takes `pair.2`'s weights."""
    shutil.copytree(source, folder)
    manifest = read_manifest(folder)
    added = dictionaries.keys() - manifest.dictionaries.keys()
    for tap in added:
        shutil.copytree(folder / "dictionaries/pair.2", folder / "dictionaries" / tap)
    provenance = manifest.provenance.model_copy(
        update={"dictionaries": manifest.provenance.dictionaries | dictionaries}
    )
    described = manifest.dictionaries | dict.fromkeys(added, manifest.dictionaries["pair.2"])
    manifest.model_copy(update={"provenance": provenance, "dictionaries": described}).write(folder)
    return folder


def with_another_tap(source, folder):
    return changed(source, folder, {"pair.5": read_manifest(source).provenance.dictionaries["pair.2"]})


@pytest.fixture(scope="module")
def grown(sapling, tmp_path_factory):
    """The tiny atlas with one more protein, and then with one more tap."""
    folder = tmp_path_factory.mktemp("grown")
    atlas = Atlas(TINY)
    proteins = [Protein(one.id, atlas.proteins.folded(one.id).sequence) for one in atlas.proteins.search().items]
    corpus = Source([*proteins, Protein("magainin", "GIGKFLHSAKKFGKAFVGEIMNS")], ["seven.fasta"])
    index_again(folder / "indexed", atlas, sapling, corpus, 2, Progress(disable=True))
    return with_another_tap(folder / "indexed", folder / "tiny")


def assert_holds(found, expected):
    """Every stored value is there. A later version may add fields."""
    if isinstance(expected, dict):
        for name in expected.keys() - DROPPED_FIELDS:
            assert_holds(found[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == expected


def job_of(stored, which, task, status="done"):
    (job,) = (
        row for row in stored["jobs"] if (row["atlas"], row["task"], row["status"]) == (KEYS[which], task, status)
    )
    return job


def view_of(stored, which):
    (view,) = (row for row in stored["views"] if row["dictionaries"] == DICTIONARY_KEYS[which])
    return {name: view[name] for name in ("id", "name", "created", "arrangement")}


def assert_whole(client, stored, which, folder):
    """Each request names the atlas by the key that it had in the release."""

    def get(route):
        return client.get(f"/api/{route}", params={"atlas": KEYS[which]}).raise_for_status().json()

    key = read_manifest(folder).key if folder else Atlas().manifest.key
    submission = job_of(stored, which, "annotate")
    found = get(f"submissions/{submission['id']}")
    assert (found["status"], found["atlas"]) == ("done", key)
    assert_holds(found["result"], json.loads(submission["result"]))
    assert client.get(f"/api/submissions/{submission['id']}/files/conotoxin.cif").text.startswith("data_")

    test = job_of(stored, which, "ablate")
    source, target = test["subject"].split()
    assert_holds(get(f"edges/{source}/{target}")["tests"], [json.loads(test["result"])])
    assert get("views")["items"] == [view_of(stored, which)]
    assert get(f"features/{source}")["label"] == "Hélice, renamed"
    assert [edit["label"] for edit in get(f"features/{source}/edits")["items"]] == ["Hélice, renamed", "First name"]
    waiting = job_of(stored, which, "annotate", "queued")["id"]
    assert client.app.state.jobs.get(waiting).atlas == key


def test_the_released_catalog_opens_whole(serve, stored):
    client = serve(None, TINY)
    assert_whole(client, stored, "bundled", None)
    assert_whole(client, stored, "tiny", TINY)
    (protein,) = client.get(f"/api/submissions/{job_of(stored, 'bundled', 'annotate')['id']}").json()["result"][
        "proteins"
    ]
    assert "disulfide" in {site["type"] for site in protein["sites"]}


def test_the_released_atlas_opens_whole():
    atlas = foldlens.open_atlas(TINY, precision="float32")
    atlas.stores.files.check_dictionaries()
    assert (atlas.manifest.key, atlas.proteins().total) == (KEYS["tiny"], 6)
    features = atlas.features(limit=1000).items
    assert {feature.id.rpartition(".")[0] for feature in features} == set(atlas.manifest.dictionaries)
    assert all(atlas.feature(feature.id).labels for feature in features)
    assert len(atlas.stores.circuits.rows()) == atlas.manifest.circuit.edges > 0
    assert atlas.detectors.items
    indexed = atlas.protein("hairpin")
    assert atlas.annotate(indexed.sequence).proteins[0].plddt == pytest.approx(indexed.plddt, abs=0.2)


def test_all_is_found_by_an_upgrade_straight_to_atlases_that_have_grown(serve, stored, grown, tmp_path):
    bundled = with_another_tap(Atlas().folder, tmp_path / "atlas")
    client = serve(bundled, grown)
    assert_whole(client, stored, "bundled", bundled)
    assert_whole(client, stored, "tiny", grown)

    key = read_manifest(grown).key
    link = client.get(f"/circuit?view=1&atlas={KEYS['tiny']}", follow_redirects=False)
    assert link.headers["location"] == f"?view=1&atlas={key}"
    leases = Leases(client.app.state.jobs.engine, [key])
    Worker(leases, {key: foldlens.open_atlas(grown, precision="float32").analyzer}).drain()
    done = client.get(f"/api/submissions/{job_of(stored, 'tiny', 'annotate', 'queued')['id']}").json()
    assert "pair.5" in done["result"]["provenance"]["dictionaries"]


def test_a_view_is_found_with_no_result_to_say_what_its_atlas_was(released, serve, stored, grown, tmp_path):
    with released.begin() as connection:
        connection.exec_driver_sql("DELETE FROM jobs")
    client = serve(with_another_tap(Atlas().folder, tmp_path / "atlas"), grown)
    for which, name in (("bundled", "atlas"), ("tiny", "tiny")):
        assert client.get("/api/views", params={"atlas": name}).json()["items"] == [view_of(stored, which)]
    assert client.get("/api/health", params={"atlas": KEYS["bundled"]}).status_code == 200


def test_what_is_stored_today_outlasts_later_growth(serve, grown):
    earlier = grown.with_name("indexed")
    before = serve(earlier)
    arrangement = {"nodes": ["pair.0.1"], "pinned": [], "groups": []}
    view = before.post("/api/views", json={"name": "New", "arrangement": arrangement}).json()
    job = before.post("/api/submissions", json={"input": "GSAWKELVTDW"}).json()["id"]
    jobs = before.app.state.jobs

    Leases(jobs.engine, [read_manifest(earlier).key]).announce()
    after = serve(grown)
    assert view in after.get("/api/views", params={"atlas": read_manifest(earlier).key}).json()["items"]
    assert jobs.get(job).atlas == read_manifest(earlier).key  # Its own worker is still there.
    with jobs.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE workers SET heartbeat = 0")
    after.app.state.served.follow_growth(jobs)
    assert jobs.get(job).atlas == read_manifest(grown).key
    assert after.delete(f"/api/views/{view['id']}").status_code == 204


@pytest.mark.parametrize("named", [True, False])
def test_only_the_dictionaries_that_a_row_names_decide_where_it_is_shown(serve, stored, tmp_path, named):
    source, target = job_of(stored, "tiny", "ablate")["subject"].split()
    taps = {feature.rpartition(".")[0] for feature in (source, target)}
    tap = min(taps if named else read_manifest(TINY).dictionaries.keys() - taps)
    folder = changed(TINY, tmp_path / "refitted", {tap: "0" * 64})
    labels = pq.read_table(folder / "labels/0.parquet")
    checksums = pc.if_else(pc.starts_with(labels["id"], f"{tap}."), "0" * 64, labels["dictionary"])
    pq.write_table(
        labels.drop_columns("dictionary").append_column("dictionary", checksums), folder / "labels/0.parquet"
    )

    client = serve(folder)
    shown = client.get("/api/views").json()["items"], client.get(f"/api/edges/{source}/{target}").json()["tests"]
    assert list(map(len, shown)) == ([0, 0] if named else [1, 1])
    # A submission names every dictionary.
    assert client.get(f"/api/jobs/{job_of(stored, 'tiny', 'annotate')['id']}").json()["atlas"] == KEYS["tiny"]
    assert client.get("/api/health", params={"atlas": KEYS["tiny"]}).status_code == 404


def test_no_released_result_is_reused(serve, stored):
    client = serve(TINY)
    job = job_of(stored, "tiny", "annotate")
    engine = client.app.state.jobs.engine
    Leases(engine, [job["atlas"]], options_hash=job["way"]).announce()
    again = client.post("/api/submissions", json=job["arguments"]).json()["id"]
    assert client.get(f"/api/jobs/{again}").json()["status"] == "queued"


def test_a_stored_result_or_error_shows_no_path(released, serve, stored):
    job = job_of(stored, "tiny", "annotate")
    failed = job_of(stored, "tiny", "annotate", "queued")
    result = job["result"].replace('"source":"sapling"', '"source":"/srv/private models/mine"')
    with released.begin() as connection:
        connection.execute(text("UPDATE jobs SET result = :result WHERE id = :id"), job | {"result": result})
        error = "The atlas is damaged: cannot read /srv/atlases/old/map.parquet: no such file"
        connection.execute(text("UPDATE jobs SET error = :error WHERE id = :id"), failed | {"error": error})
    client = serve(TINY)
    assert (
        client.get(f"/api/submissions/{job['id']}").json()["result"]["provenance"]["model"]["source"] == "folder:mine"
    )
    shown = client.get(f"/api/jobs/{failed['id']}").json()["error"]
    assert shown == "The atlas is damaged: cannot read map.parquet: no such file"
