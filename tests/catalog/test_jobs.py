from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from foldlens import Refusal
from foldlens.catalog import jobs as module
from foldlens.catalog.database import open_catalog
from foldlens.catalog.jobs import Jobs
from foldlens.catalog.tables import Base


@pytest.fixture
def jobs(tmp_path):
    return Jobs(open_catalog(tmp_path))


def test_the_migrations_make_the_tables_that_the_code_uses(tmp_path):
    with open_catalog(tmp_path / "100% new").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_jobs_outlast_the_process_and_a_newer_catalog_is_refused(jobs, tmp_path):
    job = jobs.submit("annotate", "a", {"n": 1})
    engine = open_catalog(tmp_path)
    assert Jobs(engine).get(job).arguments == {"n": 1}
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Refusal, match="newer foldlens"):
        open_catalog(tmp_path)


def test_racing_workers_take_each_job_of_their_atlas_once(jobs):
    mine = [jobs.submit("annotate", "mine", {}) for _ in range(20)]
    other = jobs.submit("annotate", "other", {})
    with ThreadPoolExecutor(4) as pool:
        taken = [job.id for job in pool.map(lambda _: jobs.claim(["mine"]), range(100)) if job]
    assert sorted(taken) == sorted(mine)
    assert jobs.get(other).status == "queued"


def test_a_silent_workers_job_passes_to_another_and_its_late_result_is_ignored(jobs, monkeypatch):
    job = jobs.submit("annotate", "a", {})
    first = jobs.claim(["a"])
    assert jobs.claim(["a"]) is None
    monkeypatch.setattr(module, "LEASE_SECONDS", -1)
    second = jobs.claim(["a"])
    jobs.finish(first, {"from": "first"})
    jobs.finish(second, {"from": "second"})
    jobs.fail(second, "too late")
    assert (jobs.get(job).status, jobs.get(job).result) == ("done", {"from": "second"})


def test_a_job_that_keeps_killing_its_worker_fails(jobs, monkeypatch):
    monkeypatch.setattr(module, "LEASE_SECONDS", -1)
    job = jobs.submit("annotate", "a", {})
    assert [jobs.claim(["a"]) is not None for _ in range(4)] == [True, True, True, False]
    assert "stopped 3 times" in jobs.get(job).error


def test_a_repeated_job_is_done_at_once_unless_anything_behind_it_differs(jobs):
    first = jobs.submit("annotate", "a", {"n": 1}, "labels")
    jobs.finish(jobs.claim(["a"]), {"answer": 2})
    again = jobs.submit("annotate", "a", {"n": 1}, "labels")
    assert (again != first, jobs.get(again).status, jobs.get(again).result) == (True, "done", {"answer": 2})
    others = [
        jobs.submit("annotate", "a", {"n": 2}, "labels"),
        jobs.submit("annotate", "a", {"n": 1}, "edited labels"),
        Jobs(jobs.engine, "float32").submit("annotate", "a", {"n": 1}, "labels"),
    ]
    assert {jobs.get(job).status for job in others} == {"queued"}


def test_a_cancelled_job_is_not_started_or_is_stopped_at_its_next_report(jobs):
    running, waiting = (jobs.submit("annotate", "a", {}) for _ in range(2))
    held = jobs.claim(["a"])
    for job in (running, waiting):
        jobs.cancel(job)
    with pytest.raises(module.Stopped):
        jobs.report(held, "Folding", 0.5)
    jobs.finish(held, {"too": "late"})
    assert (jobs.claim(["a"]), jobs.get(running).status, jobs.get(running).result) == (None, "cancelled", None)
