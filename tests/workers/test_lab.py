"""The commands of `docker-compose.yml`, as processes on real Postgres and Redis, through each kind of fault."""

import os
import random
import resource
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import yaml
from rich.console import Console
from rich.progress import Progress
from sqlalchemy import text
from threadpoolctl import threadpool_limits

from foldlens.jobs.broker import WORK, Broker
from foldlens.jobs.queue import open_jobs
from foldlens.jobs.queue_runner import on_workers
from foldlens.pipeline import plan
from foldlens.pipeline.build import Source, build_atlas
from foldlens.pipeline.runners import on_this_machine
from foldlens.proteins.inputs import read_contents
from foldlens.settings import Settings
from tests.commands import COMMAND, contents, finished, foldlens, wait_for
from tests.lab import Postgres, Process, Redis, Server, lab_environment, required
from tests.samples import flat_file

ROOT = Path(__file__).parents[2]
SECRETS = dict.fromkeys(["POSTGRES_PASSWORD", "REDIS_PASSWORD", "FOLDLENS_TOKEN"], "0123456789abcdef")
LEASE = 4


def compose(**variables):
    command = [required("docker-compose"), "--profile", "gpu", "config"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": os.defpath, "ATLASES": ""} | variables, capture_output=True, text=True
    )


def test_the_compose_file_has_no_default_password_and_publishes_only_the_api():
    for missing in SECRETS:
        refused = compose(**SECRETS | {missing: ""})
        assert refused.returncode != 0
        assert missing in refused.stderr
    services = yaml.safe_load(compose(**SECRETS).stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]


@pytest.fixture(scope="module")
def lab(small_atlas, tmp_path_factory):
    alive = tmp_path_factory.mktemp("worker") / "alive"
    services = yaml.safe_load(compose(**SECRETS).stdout)["services"]

    def command(name):
        given = services[name]["command"]
        words = shlex.split(given) if isinstance(given, str) else given
        return [str(alive) if word == "/tmp/alive" else word for word in words]

    with ExitStack() as running:
        postgres = running.enter_context(Postgres())
        redis = running.enter_context(Redis())
        environment = lab_environment(postgres, redis, token=SECRETS["FOLDLENS_TOKEN"], lease_seconds=LEASE)
        assert foldlens(*command("migrate"), env=environment).returncode == 0
        server = running.enter_context(Server([*command("api"), "--atlas", small_atlas.folder], environment))
        assert "No worker is running" in server.client.get("/api/ready").json()["detail"]
        work = [*COMMAND, *command("worker"), "--atlas", small_atlas.folder]
        workers = [running.enter_context(Process(work, env=environment)) for _ in range(2)]
        wait_for(lambda: list(server.client.get("/api/ready").json().get("workers", {}).values()) == [2])
        wait_for(alive.exists)
        jobs = open_jobs(Settings(database_url=environment["FOLDLENS_DATABASE_URL"], broker_url=redis.url))
        yield SimpleNamespace(postgres=postgres, redis=redis, server=server, workers=workers, jobs=jobs)


def peptide(length=60):
    """New each time, so that no cache answers."""
    return "".join(random.choices("DEFHIKLMPQRSVWY", k=length))


def under_way(client, records=20):
    """A batch that has begun, and has most of its work still to do."""
    batch = "".join(f">p{number}\n{peptide()}\n" for number in range(records))
    address = "/api/submissions/" + client.post("/api/submissions", json={"input": batch}).json()["id"]
    wait_for(lambda: client.get(address).json()["progress"], 120)
    return address


def ended(client, address):
    return wait_for(lambda: (job := client.get(address).json()).get("status") in ("done", "failed") and job, 120)


def attempts(lab, job):
    with lab.jobs.engine.connect() as connection:
        return connection.scalar(text("SELECT attempts FROM jobs WHERE id = :id"), {"id": job["id"]})


def test_a_task_that_is_delivered_again_while_its_job_runs_does_nothing(lab):
    """As Redis does to a message that is still unacknowledged at its visibility time-out."""
    address = under_way(lab.server.client)
    broker = Broker(lab.redis.url)
    for _ in range(5):
        broker.app.send_task(WORK, queue="batches")
    job = ended(lab.server.client, address)
    assert (len(job["result"]["proteins"]), attempts(lab, job)) == (20, 1)


def test_a_build_on_two_workers_is_the_build_in_one_process(lab, esmfold, small_options, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "_SHARD_PROTEINS", 2)
    options = small_options.model_copy(update={"taps": ["single.0", "pair.0", "single.1", "pair.1"], "edge_minutes": 9})
    corpus = Source(read_contents(flat_file()).proteins, [])
    threads = torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        with threadpool_limits(1):
            for name, runner in (("one", on_this_machine(1)), ("two", on_workers(lab.jobs, Console()))):
                build_atlas(tmp_path / name, esmfold, corpus, options, Progress(disable=True), start_runner=runner)
    finally:
        torch.set_num_threads(threads)
    assert contents(tmp_path / "two") == contents(tmp_path / "one")
    assert "build" not in {queue for queue, _ in lab.jobs.counts()}


def test_a_job_outlasts_the_api_redis_and_postgres(lab):
    client = lab.server.client
    address = under_way(client)
    for service in (lab.server, lab.redis, lab.postgres):
        service.stop()
    lab.postgres.start()
    lab.server.start()
    unannounced = "/api/submissions/" + client.post("/api/submissions", json={"input": peptide()}).json()["id"]
    lab.postgres.stop()
    assert [client.get(path).status_code for path in (address, "/api/ready", "/api/features")] == [503, 503, 200]
    lab.postgres.start()
    lab.redis.start()
    assert [len(ended(client, one)["result"]["proteins"]) for one in (address, unannounced)] == [20, 1]


def test_postgres_with_a_full_disk_refuses_jobs_and_keeps_those_it_had(lab):
    client = lab.server.client
    address = under_way(client, 10)
    lab.postgres.fill_disk()
    assert {client.post("/api/submissions", json={"input": peptide(900)}).status_code for _ in range(5)} == {503}
    lab.postgres.stop()
    lab.postgres.start()
    assert len(ended(client, address)["result"]["proteins"]) == 10


def test_a_killed_workers_job_is_done_by_its_successor(lab):
    address = under_way(lab.server.client)
    for worker in lab.workers:
        worker.children()[0].kill()
    job = ended(lab.server.client, address)
    assert (len(job["result"]["proteins"]), attempts(lab, job)) == (20, 2)


def test_an_embedded_server_outlasts_a_full_disk_and_its_own_death(small_atlas, tmp_path):
    """A limit on the size of its files stands in for the end of the disk."""
    environment = os.environ | {"FOLDLENS_HOME": str(tmp_path), "FOLDLENS_LEASE_SECONDS": str(LEASE)}
    with Server(["serve", "--atlas", small_atlas.folder], environment, stderr=subprocess.DEVNULL) as server:
        client = server.client
        address = under_way(server.client, 10)

        def limit_files(size):
            for process in (server.process, *server.children()):
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        limit_files(0)
        refused = client.post("/api/submissions", json={"input": peptide()})
        assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (503, True)
        assert client.get("/api/features").status_code == 200
        limit_files(resource.RLIM_INFINITY)
        assert ended(client, address)["status"] == finished(client, peptide())["status"] == "done"

        address = under_way(client, 10)
        server.stop()
        server.start()
        assert len(ended(client, address)["result"]["proteins"]) == 10
