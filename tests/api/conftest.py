import pytest
from fastapi.testclient import TestClient

from foldlens.api.app import create_app
from foldlens.atlas.reader import Atlas
from foldlens.catalog.database import open_catalog
from foldlens.catalog.jobs import Jobs
from foldlens_workers.embedded import run_job


@pytest.fixture
def jobs(tmp_path):
    return Jobs(open_catalog(tmp_path))


@pytest.fixture
def client(small_atlas, jobs):
    return TestClient(create_app([Atlas(small_atlas.folder), Atlas()], jobs), base_url="http://localhost")


@pytest.fixture
def outcome(client, jobs, small_atlas):
    """Submit, work the job, and return what the API then says of it."""

    def run(route, **body):
        accepted = client.post(f"/api/{route}", json=body)
        assert accepted.status_code == 202, accepted.text
        address = f"/api/{route}/{accepted.json()['id']}"
        assert client.get(address).json()["status"] == "queued"
        run_job(jobs, small_atlas, jobs.claim([small_atlas.manifest.key]))
        return client.get(address).json()

    return run
