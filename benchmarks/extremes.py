"""Every command, page and job at both ends of its range: 40 residues and Sapling's 512, and 1 record and 200."""

import os
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.timing import STRUCTURE_DRAWN, elapsed_seconds, header, row
from foldlens.atlas.atlas import Atlas
from tests import commands
from tests.programs import FLAGS, find_chromium

LENGTHS = (40, 512)
RECORDS = (1, 200)


def timed(work, *arguments, **options) -> str:
    return f"{elapsed_seconds(work, *arguments, **options):.2f}"


def new_sequences(length: int, count: int = 1) -> list[str]:
    """Stretches of the bundled proteins joined end to end, from a new place at every call."""
    letters = "".join(sequence for _, sequence in Atlas().proteins.sequences())
    return [letters[at : at + length] for at in np.random.default_rng().integers(len(letters) - length, size=count)]


def run_job(client, route: str, **body):
    address = f"/api/{route}/" + client.post(f"/api/{route}", json=body).raise_for_status().json()["id"]
    while (job := client.get(address, params={"wait": 30}).json())["status"] in ("queued", "running"):
        pass
    assert job["status"] == "done", job["error"]
    return job


def visit(page, path: str, ready: str) -> None:
    page.goto(path)
    page.wait_for_selector(ready, timeout=120_000)


def time_start(browser) -> None:
    header("from a cold start", "seconds, three times")
    row("`foldlens --help`", ", ".join(timed(commands.foldlens, "--help", check=True) for _ in range(3)))
    moments = []
    for _ in range(3):
        page = browser.new_page()
        time.sleep(2)  # The last server's worker is still closing, and this page opening.
        start = time.perf_counter()
        with commands.serving() as (_, client):
            client.get("/")
            replied = time.perf_counter() - start
            visit(page, str(client.base_url), ".card")
            moments.append((f"{replied:.2f}", f"{time.perf_counter() - start:.2f}"))
            page.close()
    for step, times in zip(("its first reply", "its first page, filled"), zip(*moments, strict=True), strict=True):
        row(f"`foldlens serve`, to {step}", ", ".join(times))


def time_pages(client, page) -> None:
    edge = client.get("/api/highlights").json()["edges"][0]
    source = edge["source"]
    target = edge["target"]
    header("page", "seconds")
    for path, ready in {
        "/features": "tbody tr",
        f"/features/{target}": STRUCTURE_DRAWN,
        "/proteins?q=kinase": "tbody tr",
        "/proteins/P04637": STRUCTURE_DRAWN,
        "/circuit": ".flow circle",
        f"/graph?nodes={source},{target}": ".graph .box",
        f"/edges/{source}/{target}": STRUCTURE_DRAWN,
        "/evidence?study=detection": ".forest circle",
    }.items():
        row(f"`{path}`", timed(visit, page, path, ready))
    page.goto("about:blank")


def time_jobs(client, page, length: int) -> dict[str, str]:
    """The time of a submission, and then of each other kind of job on the protein that it folded."""
    (sequence,) = new_sequences(length)
    start = time.perf_counter()
    job = run_job(client, "submissions", input=sequence)
    times = {}
    times["a submission"] = f"{time.perf_counter() - start:.2f}"
    times["its page, structure drawn"] = timed(visit, page, f"/submissions/{job['id']}", STRUCTURE_DRAWN)
    page.goto("about:blank")

    features = job["result"]["proteins"][0]["features"]
    source, target = (next(one["id"] for one in features if one["tap"] == tap) for tap in ("single.4", "single.6"))
    variant = f"{sequence[9]}10{'W' if sequence[9] == 'A' else 'A'}"
    for route, body in {
        "inspections": {"site": [10], "depth": True},
        "explanations": {"feature": target},
        "ablations": {"source": source, "target": target},
        "steerings": {"scalings": [{"feature": source, "scale": 0}]},
        "variants": {"variants": [variant]},
        "mutations": {},
    }.items():
        times[f"`/api/{route}`"] = timed(run_job, client, route, input=sequence, **body)
    return times


def time_commands() -> None:
    run = partial(timed, commands.foldlens, check=True)
    for count in RECORDS:
        Path(f"{count}.fasta").write_text(
            "".join(f">r{at}\n{one}\n" for at, one in enumerate(new_sequences(40, count)))
        )
    header("command, on records of 40 residues", *(f"{count} (s)" for count in RECORDS))
    row("`annotate -o`", *(run("annotate", f"{count}.fasta", "-o", f"out{count}") for count in RECORDS))
    indexing = ["--dictionaries", "bundled"]
    row(
        "`build --dictionaries`",
        *(run("build", f"{count}.fasta", "-o", f"atlas{count}", *indexing) for count in RECORDS),
    )
    row("`scores`", *(run("scores", f"atlas{count}") for count in RECORDS))
    row("`export`", *(run("export", f"atlas{count}", "-o", f"{count}.csv") for count in RECORDS))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright, chdir(home):
        os.environ["FOLDLENS_HOME"] = home
        chromium = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        time_start(chromium)
        with commands.serving() as (_, server):
            run_job(server, "variants", input="MKV", variants=["K2A"])  # The worker now has both its models.
            tab = chromium.new_page(base_url=str(server.base_url))
            time_pages(server, tab)
            columns = [time_jobs(server, tab, length) for length in LENGTHS]
            header("job", *(f"{length} residues (s)" for length in LENGTHS))
            for name in columns[0]:
                row(name, *(column[name] for column in columns))
        time_commands()
