"""The worker that `foldlens serve` starts: it takes jobs straight from the catalog, with no broker."""

import logging
import threading
import time
from collections.abc import Mapping
from typing import NoReturn

from foldlens.annotation.opening import OpenAtlas
from foldlens.catalog.jobs import LEASE_SECONDS, Jobs, Stopped
from foldlens.catalog.tables import Job
from foldlens.errors import Refusal
from foldlens_workers.tasks import TASKS

_POLL_SECONDS = 0.05
_log = logging.getLogger(__name__)


def run_job(jobs: Jobs, atlas: OpenAtlas, job: Job) -> None:
    ended, starts = threading.Event(), dict[str, float]()

    def report(stage: str, share: float) -> None:
        spent = time.monotonic() - starts.setdefault(stage, time.monotonic())
        jobs.report(job, stage, share, spent * (1 - share) / share if share else None)

    def keep_lease() -> None:
        while not ended.wait(LEASE_SECONDS / 5):
            jobs.beat(job)

    threading.Thread(target=keep_lease, daemon=True).start()
    try:
        jobs.finish(job, TASKS[job.task](atlas, job.arguments, report).model_dump(mode="json"))
    except Stopped:
        pass
    except Refusal as refusal:
        jobs.fail(job, str(refusal))
    except Exception as error:
        _log.exception("A job failed")
        jobs.fail(job, f"The worker failed with {type(error).__name__}; the server's log has the details.")
    finally:
        ended.set()


def work(jobs: Jobs, atlases: Mapping[str, OpenAtlas]) -> NoReturn:
    while True:
        if job := jobs.claim(list(atlases)):
            run_job(jobs, atlases[job.atlas], job)
        else:
            time.sleep(_POLL_SECONDS)
