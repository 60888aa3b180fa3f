"""On real Postgres and Redis, with Sapling: a fold stage on one worker and on two, and a soak through faults."""

import json
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
from rich.progress import Progress
from sqlalchemy import text

import foldlens
from benchmarks.timing import header, row
from foldlens.jobs.broker import WORK, Broker
from foldlens.jobs.queue import open_jobs
from foldlens.jobs.queue_runner import QueueRunner
from foldlens.pipeline import plan, reuse
from foldlens.pipeline.context import BuildContext
from foldlens.pipeline.runners import run_stages
from foldlens.proteins.sequences import Protein
from foldlens.settings import Settings
from tests.commands import COMMAND, contents, wait_for
from tests.lab import Postgres, Process, Redis, Server, lab_environment

CLIENTS = 20
JOBS_EACH = 10
FOLDED = 40


def peptide(length: int) -> str:
    return "".join(random.choices("DEFHIKLMPQRSVWY", k=length))


def fold_seconds(atlas, jobs, folder: Path, corpus: list[Protein]) -> float:
    plan._SHARD_PROTEINS = 2
    planned = plan.plan_indexing(atlas.stores, folder, atlas.analyzer.encoder.model, corpus, atlas.manifest.options)
    reuse.copy_fitted(atlas.stores, folder)
    context = BuildContext(planned, atlas.analyzer.encoder.model)
    with closing(QueueRunner(context, jobs)) as runner:
        start = time.perf_counter()
        run_stages(["index"], context, runner, Progress(disable=True))
        return time.perf_counter() - start


def retry_until_answered(request, status: int) -> dict:
    """Repeat a request, as a client would, until the server is back and replies with `status`."""
    while True:
        with suppress(httpx.TransportError):
            if (reply := request()).status_code == status:
                return reply.json()
            if reply.status_code != 503:
                raise RuntimeError(reply.text)
        time.sleep(1)


def submit_in_turn(address: str) -> dict[str, bool]:
    """Whether each accepted job ended done, with its own sequence."""
    right = {}
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        for _ in range(JOBS_EACH):
            sequence = peptide(12)
            job = retry_until_answered(
                lambda text=sequence: client.post("/api/submissions", json={"input": text}), 202
            )["id"]
            while True:
                state = retry_until_answered(lambda job=job: client.get(f"/api/submissions/{job}"), 200)
                if state["status"] not in ("queued", "running"):
                    break
                time.sleep(1)
            right[job] = state["status"] == "done" and state["result"]["proteins"][0]["sequence"] == sequence
    return right


def soak(postgres, redis, server, workers, jobs, log: Path) -> None:
    def count(where: str) -> int:
        with jobs.engine.connect() as connection:
            return connection.scalar(text(f"SELECT count(*) FROM jobs WHERE {where}"))

    def kill_workers() -> None:
        wait_for(lambda: count("status = 'running'") == 2)
        start = time.monotonic()
        retried = count("attempts > 1")
        for worker in workers:
            worker.children()[0].kill()
        wait_for(lambda: time.sleep(0.5) or count("attempts > 1") > retried)
        row("seconds from killing the workers until an interrupted job ran again", f"{time.monotonic() - start:.0f}")

    faults = [
        kill_workers,
        lambda: (server.stop(), server.start()),
        lambda: (redis.stop(), redis.start()),
        lambda: (postgres.stop(), postgres.start()),
        lambda: (postgres.fill_disk(), time.sleep(3), postgres.stop(), postgres.start()),
        lambda: [Broker(redis.url).app.send_task(WORK, queue="submissions") for _ in range(10)],
    ]
    header("soak", "figure")
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(submit_in_turn, str(server.client.base_url)) for _ in range(CLIENTS)]
        for number, fault in enumerate(faults):
            wait_for(lambda number=number: time.sleep(0.3) or count("status = 'done'") >= 10 + 25 * number)
            fault()
        right = {job: good for client in clients for job, good in client.result().items()}
    wait_for(lambda: not count("status IN ('queued', 'running')"))
    lines = [json.loads(line) for line in log.read_text().splitlines() if line.startswith("{")]
    row("jobs accepted; done with their own result", f"{len(right)}; {sum(right.values())}")
    row("jobs in the catalog; started more than once", f"{count('true')}; {count('attempts > 1')}")
    row(
        "results stored, by the workers' logs",
        sum(line.get("task") == "annotate" and line["status"] == "done" for line in lines),
    )


if __name__ == "__main__":
    with ExitStack() as running:
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory()))
        postgres = running.enter_context(Postgres())
        redis = running.enter_context(Redis())
        environment = lab_environment(postgres, redis, home=scratch, log_level="info")
        log = running.enter_context((scratch / "log").open("a"))
        jobs = open_jobs(Settings(database_url=environment["FOLDLENS_DATABASE_URL"], broker_url=redis.url))
        atlas = foldlens.open_atlas()
        corpus = [Protein(f"p{number}", peptide(50 + number)) for number in range(FOLDED)]
        workers = []
        times = []
        for count in (1, 2):
            workers.append(running.enter_context(Process([*COMMAND, "worker"], env=environment, stderr=log)))
            # An untimed run, long enough that every worker loads the model and has it for the timed one.
            fold_seconds(atlas, jobs, scratch / f"warm{count}", corpus[: 2 if count == 1 else 30])
            times.append(fold_seconds(atlas, jobs, scratch / str(count), corpus))
        header("proteins folded", "one worker (s)", "two", "ratio", "the same files")
        same = contents(scratch / "1/proteins") == contents(scratch / "2/proteins")
        row(FOLDED, *(f"{one:.1f}" for one in times), f"{times[0] / times[1]:.2f}x", same)
        print()
        server = running.enter_context(Server(["serve"], environment, stderr=log))
        soak(postgres, redis, server, workers, jobs, scratch / "log")
