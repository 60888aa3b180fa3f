from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.edits import Edits
from foldlens.jobs.leases import Leases
from foldlens.jobs.queue import Jobs
from foldlens.server.app import create_app
from foldlens.settings import Settings
from foldlens_workers.worker import Worker


@pytest.fixture(scope="session")
def edits():
    """Stands for the edits in each test's own catalog, so that the atlases are opened only once."""
    return SimpleNamespace(current=lambda _: {})


@pytest.fixture(scope="session")
def atlases(small_atlas, edits):
    return [Atlas(small_atlas.folder, edits), Atlas(None, edits)]


@pytest.fixture
def client_of(atlases, edits, catalog, monkeypatch):
    monkeypatch.setattr(edits, "current", Edits(catalog).current)

    def make(host="127.0.0.1", **settings):
        return TestClient(create_app(atlases, Jobs(catalog), Settings(**settings), host), base_url="http://localhost")

    return make


@pytest.fixture
def client(client_of):
    return client_of()


@pytest.fixture
def leases(catalog, small_atlas):
    return Leases(catalog, [small_atlas.manifest.key])


@pytest.fixture
def worker(leases, small_atlas):
    leases.announce()
    return Worker(leases, {small_atlas.manifest.key: small_atlas.analyzer})


@pytest.fixture
def outcome(client, worker):
    """Submit, work the job, and return what the API then says of it."""

    def run(route, **body):
        accepted = client.post(f"/api/{route}", json=body)
        assert accepted.status_code == 202, accepted.text
        address = f"/api/{route}/{accepted.json()['id']}"
        assert client.get(address).json()["status"] == "queued"
        worker.drain()
        return client.get(address).json()

    return run
