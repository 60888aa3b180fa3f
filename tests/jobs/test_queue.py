from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.resources import files

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from foldlens import Refusal
from foldlens.catalog.database import open_catalog
from foldlens.catalog.tables import Base
from foldlens.errors import NotFound
from foldlens.jobs.leases import Leases, Stopped
from foldlens.jobs.queue import Jobs, NewJob
from foldlens.proteins.uploads import Upload
from foldlens.settings import Settings

JOB = NewJob("annotate", "a", Upload(input="MKV"))


@pytest.fixture
def jobs(catalog):
    return Jobs(catalog)


@pytest.fixture
def leases(catalog):
    return Leases(catalog, ["a"])


@pytest.fixture
def impatient(catalog):
    """Takes every other worker for dead."""
    return Leases(catalog, ["a"], seconds=-1)


def test_the_migrations_make_the_tables_that_the_code_uses(catalog):
    with catalog.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_the_oldest_catalogs_jobs_survive_every_migration(tmp_path):
    settings = Settings(home=tmp_path)
    config = Config()
    job = "a" * 32
    config.set_main_option("script_location", str(files("foldlens_migrations")))
    with create_engine(f"sqlite:///{settings.catalog}").begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        row = job, "annotate", "a", "done", "", 1, 1, 0, 0, None, "{}", '{"n": 1}'
        connection.exec_driver_sql(f"INSERT INTO jobs VALUES ({','.join('?' * len(row))})", row)
    assert Jobs(open_catalog(settings)).get(job, "annotate").result == '{"n": 1}'


def test_jobs_outlast_the_process_and_a_newer_catalog_is_refused(jobs, catalog_settings):
    jobs.submit(JOB)
    engine = open_catalog(catalog_settings)
    assert Leases(engine, ["a"]).claim().arguments == JOB.arguments.model_dump()
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Refusal, match="newer foldlens"):
        open_catalog(catalog_settings)


def test_a_wrong_database_address_is_refused_without_its_password():
    with pytest.raises(Refusal, match="must look like") as refusal:
        open_catalog(Settings(database_url="mysql://me:hunter2@localhost/x"))
    assert "hunter2" not in str(refusal.value)


def test_racing_workers_take_each_job_of_their_atlas_once(jobs, leases):
    mine = [jobs.submit(JOB) for _ in range(20)]
    other = jobs.submit(JOB._replace(atlas="other"))
    with ThreadPoolExecutor(4) as pool:
        taken = [job.id for job in pool.map(lambda _: leases.claim(), range(24)) if job]
    assert sorted(taken) == sorted(mine)
    assert jobs.get(other).status == "queued"


def test_jobs_start_in_the_order_that_their_places_in_the_queue_give(jobs, leases):
    sent = [jobs.submit(JOB._replace(queue=queue)) for queue in ("build", "batches", "submissions", "batches")]
    places = {job: jobs.ahead_of(jobs.get(job)) for job in sent}
    assert list(places.values()) == [3, 1, 0, 2]
    assert [leases.claim().id for _ in sent] == sorted(sent, key=places.get)


def test_a_silent_workers_job_passes_to_another_and_its_late_result_is_ignored(jobs, leases, impatient):
    job = jobs.submit(JOB)
    first = leases.claim()
    assert leases.claim() is None
    assert impatient.claim(before="build") is None  # It may be what killed the first worker.
    second = impatient.claim()
    assert (leases.finish(first, "1"), leases.finish(second, "2"), leases.fail(second, "late")) == (False, True, False)
    assert (jobs.get(job).status, jobs.get(job, "annotate").result) == ("done", "2")


def test_a_job_that_keeps_killing_its_worker_fails_and_the_next_goes_on(jobs, impatient):
    deadly = jobs.submit(JOB)
    harmless = jobs.submit(JOB)
    assert [impatient.claim().id for _ in range(4)] == [deadly, deadly, deadly, harmless]
    assert "stopped 3 times" in jobs.get(deadly).error


def test_a_repeated_job_is_done_at_once_unless_anything_behind_it_differs(jobs, leases, catalog):
    new = JOB._replace(context="labels")
    first = jobs.submit(new)
    leases.finish(leases.claim(), "2")
    Leases(catalog, ["a"], options_hash="float32").announce()
    assert jobs.get(jobs.submit(new)).status == "queued"
    leases.announce()
    again = jobs.get(jobs.submit(new), "annotate")
    assert (again.id != first, again.status, again.result) == (True, "done", "2")
    changes = [
        {"arguments": Upload(input="MKW")},
        {"context": "edited labels"},
        {"context": None},
        {"owner": "another"},
    ]
    assert {jobs.get(jobs.submit(new._replace(**change))).status for change in changes} == {"queued"}


def test_a_cancelled_job_is_not_started_or_is_stopped_at_its_next_report(jobs, leases):
    running, waiting = (jobs.submit(JOB) for _ in range(2))
    held = leases.claim()
    for job in (running, waiting):
        jobs.cancel(job)
    with pytest.raises(Stopped):
        leases.report(held, "Folding", 0.5)
    leases.finish(held, "late")
    stopped = jobs.get(running, "annotate")
    assert (leases.claim(), stopped.status, stopped.result) == (None, "cancelled", None)


def test_a_repeat_is_a_new_job_once_the_first_has_ended(jobs):
    new = JOB._replace(client="")
    first = jobs.submit(new)
    assert jobs.submit(new) == first
    jobs.cancel(first)
    assert jobs.submit(new) != first


def test_no_job_outlives_a_parent_that_is_deleted_as_it_arrives(jobs):
    def follow(parent):
        with suppress(NotFound):
            jobs.submit(JOB._replace(parent=jobs.submit(JOB._replace(parent=parent))))

    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            parent = jobs.submit(JOB)
            following = [pool.submit(follow, parent) for _ in range(4)]
            jobs.delete([parent])
            for future in following:
                future.result()
    assert jobs.counts() == {}


def test_a_deleted_job_leaves_no_trace_in_the_catalogs_files(tmp_path):
    jobs = Jobs(open_catalog(Settings(home=tmp_path)))
    job = jobs.submit(JOB._replace(arguments=Upload(input="SECRETPEPTIDE" * 500)))
    jobs.submit(JOB._replace(arguments=Upload(input="SECRETPEPTIDE"), parent=job))
    assert any(b"SECRETPEPTIDE" in path.read_bytes() for path in tmp_path.iterdir())
    jobs.delete([job])
    assert not any(b"SECRETPEPTIDE" in path.read_bytes() for path in tmp_path.iterdir())
