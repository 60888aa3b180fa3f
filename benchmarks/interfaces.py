"""What users wait for, through each interface, with the bundled atlas. The baseline is the bare fold."""

import os
import tempfile
from functools import partial

import numpy as np
from playwright.sync_api import sync_playwright

import foldlens
from benchmarks.timing import STRUCTURE_DRAWN, best_seconds_of, header, row
from foldlens.proteins.sequences import ALPHABET
from tests import commands
from tests.programs import FLAGS, find_chromium

LENGTHS = (40, 150, 400)


def seconds(work, rounds=2) -> str:
    return f"{best_seconds_of(work, rounds):.3f}"


def time_annotation(client, page) -> None:
    atlas = foldlens.open_atlas()

    def through_page(sequence):
        page.goto("/annotate")
        page.get_by_role("textbox", name="Sequence").fill(sequence)
        page.get_by_role("button", name="Fold and annotate").click()
        page.wait_for_selector(STRUCTURE_DRAWN, timeout=120_000)
        page.goto("about:blank")

    header("residues", "bare fold (s)", "Python", "HTTP", "page", "CLI, from a cold start")
    for length in LENGTHS:
        random = np.random.default_rng(length)

        def on_new_sequence(work, random=random, length=length):
            """Never the same sequence twice, since the server would answer from its cache."""
            return work("".join(random.choice(list(ALPHABET[:20]), length)))

        warm = [atlas.analyzer.encoder.model.fold, atlas.annotate, partial(commands.finished, client), through_page]
        cold = seconds(partial(on_new_sequence, partial(commands.foldlens, "annotate", check=True)), 1)
        row(length, *(seconds(partial(on_new_sequence, work)) for work in warm), cold)


def time_experiments(client) -> None:
    """Time explaining each tap's strongest feature, on 150 residues of a real protein that is already folded."""
    atlas = foldlens.open_atlas()
    sequence = next(one for _, one in atlas.stores.proteins.sequences() if len(one) >= 150)[:150]
    features = commands.finished(client, sequence)["result"]["proteins"][0]["features"]
    row("a repeated submission of 150 residues, over HTTP", seconds(partial(commands.finished, client, sequence)))
    atlas.annotate(sequence)
    for track in ("single", "pair"):
        found = []
        times = []
        for tap in (f"{track}.{block}" for block in (2, 4, 6, 7)):
            feature = next(one["id"] for one in features if one["tap"] == tap)
            times.append(best_seconds_of(lambda name=feature, to=found: to.append(atlas.explain(sequence, name)), 1))
        steps = [sum(leg.steps for leg in one.legs) for one in found]
        row(
            f"explaining a `{track}` feature at blocks 2, 4, 6, 7, in {steps} steps",
            ", ".join(f"{one:.1f}" for one in times),
        )


def time_browsing(client, page) -> None:
    feature = client.get("/api/features?track=pair").json()["items"][0]["id"]
    protein = client.get(f"/api/features/{feature}").json()["examples"][0]["protein"]
    for path in ("features?q=contact", f"features/{feature}", f"features/{feature}/edges", f"proteins/{protein}"):
        row(f"`GET /api/{path}`", seconds(partial(client.get, f"/api/{path}"), 5))
    for name, path, ready in [
        ("the feature list", "/features", "tbody tr"),
        ("a feature's page, structure drawn", f"/features/{feature}", STRUCTURE_DRAWN),
    ]:
        row(name, seconds(lambda path=path, ready=ready: (page.goto(path), page.wait_for_selector(ready))))
    page.goto("about:blank")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["FOLDLENS_HOME"] = home
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        header("step", "seconds")
        with commands.serving() as (_, server):
            commands.finished(server, "MKV")  # The worker has now loaded its model, and is idle.
            tab = browser.new_page(base_url=str(server.base_url))
            time_browsing(server, tab)
            time_experiments(server)
            print()
            time_annotation(server, tab)
