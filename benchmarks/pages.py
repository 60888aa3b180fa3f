"""How soon the pages answer a person, in Chromium with no GPU."""

import json
import os
import tempfile

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.timing import STRUCTURE_DRAWN, elapsed_seconds, header, row
from tests import commands
from tests.programs import FLAGS, find_chromium

LENGTH = 1000
PAIRS = 20_000
MOVES = 60
RECORD_FRAMES = """() => {
    window.gaps = [];
    const next = (last) => requestAnimationFrame((now) => { gaps.push(now - last); next(now); });
    requestAnimationFrame(next);
}"""

# Mol* draws on the frame after it is given a structure, so the time is taken two frames on.
RECORD_ARRIVALS = """(selectors) => {
    window.arrivals = {};
    const frame = () => new Promise(requestAnimationFrame);
    selectors.forEach(async (selector) => {
        while (!document.querySelector(selector)) await frame();
        await frame();
        await frame();
        arrivals[selector] = performance.now();
    });
}"""


def milliseconds(work) -> float:
    return 1000 * elapsed_seconds(work)


def frames_while_pointing(page, locator) -> str:
    """The median and the 95th percentile of the time between frames, as the pointer crosses an element."""
    box = locator.bounding_box()
    page.wait_for_timeout(1500)
    page.evaluate(RECORD_FRAMES)
    for step in range(MOVES):
        page.mouse.move(box["x"] + box["width"] * step / MOVES, box["y"] + min(box["height"], 450) * step / MOVES)
    return "{:.0f}; {:.0f}".format(*np.percentile(page.evaluate("gaps"), [50, 95]))


def time_first_page(playwright, address: str) -> None:
    """Each visit is a new browser's, which has cached neither the scripts nor Mol*'s shaders."""
    times = {".card": [], STRUCTURE_DRAWN: []}
    for _ in range(5):
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        page = browser.new_page(base_url=address)
        page.add_init_script(f"({RECORD_ARRIVALS})({json.dumps(list(times))})")
        page.goto("/", wait_until="commit")
        page.wait_for_function(f"() => Object.keys(window.arrivals ?? []).length === {len(times)}")
        for selector, arrival in page.evaluate("arrivals").items():
            times[selector].append(arrival)
        browser.close()
    row("the home page, until its gallery is drawn: median of 5", f"{np.median(times['.card']):.0f}")
    row("until its structure is drawn: median of 5", f"{np.median(times[STRUCTURE_DRAWN]):.0f}")


def time_recolouring(page, protein: str) -> None:
    page.goto(f"/proteins/{protein}?track=single")
    page.wait_for_selector(STRUCTURE_DRAWN)
    requests = []
    times = []
    page.on("request", lambda request: "/api/" in request.url and requests.append(request.url))
    for button in page.get_by_role("region", name="Ranked features").get_by_role("button").all():
        page.wait_for_timeout(1000)
        chosen = f"[aria-pressed=true]:has-text('{button.inner_text().split()[0]} ')"
        steps = [
            lambda button=button: button.dispatch_event("click"),
            lambda chosen=chosen: page.wait_for_selector(chosen),
        ]
        times.append(sum(map(milliseconds, [*steps, lambda: page.wait_for_selector(STRUCTURE_DRAWN)])))
    row(
        f"recolouring by another feature: median of {len(times)}, with {len(requests)} API calls",
        f"{np.median(times):.0f}",
    )


def open_long_protein(page, client, protein: str) -> None:
    """The reply for one of the atlas's proteins is replaced by a longer, random one. Its structure stays."""
    random = np.random.default_rng(0)
    real = client.get(f"/api/proteins/{protein}").json()

    def pairs(count):
        return dict(zip("ij", random.integers(1, LENGTH + 1, (2, count)).tolist(), strict=True)) | {
            "values": random.random(count).tolist()
        }

    long = {name: (real[name] * LENGTH)[:LENGTH] for name in ("sequence", "plddt", "ca")}
    long["contacts"] = pairs(6 * LENGTH)
    feature = next(
        one for one in client.get(f"/api/proteins/{protein}/features").json()["items"] if one["track"] == "pair"
    )
    page.route(f"**/api/proteins/{protein}", lambda route: route.fulfill(json=real | long))
    page.route("**/features", lambda route: route.fulfill(json={"items": [feature | {"activations": pairs(PAIRS)}]}))
    page.goto(f"/proteins/{protein}?feature={feature['id']}")
    page.wait_for_selector(STRUCTURE_DRAWN)


def open_large_graph(page, client) -> None:
    nodes = [
        one["id"]
        for track in ("single", "pair")
        for block in (0, 2, 4, 6, 7)
        for one in client.get(
            "/api/features", params={"track": track, "block": block, "sort": "edges", "limit": 20}
        ).json()["items"]
    ]
    drawn = milliseconds(lambda: (page.goto(f"/graph?nodes={','.join(nodes)}"), page.wait_for_selector(".box")))
    row(f"opening a graph of {page.locator('.curves path').count():,} edges", f"{drawn:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["FOLDLENS_HOME"] = home
        with commands.serving() as (_, client):
            commands.finished(client, "MKV")  # The worker has now loaded its model, and is idle.
            address = str(client.base_url)
            protein = client.get("/api/proteins").json()["items"][0]["id"]
            header("step", "milliseconds")
            time_first_page(playwright, address)
            for name, flags in (("software WebGL", []), ("no WebGL", ["--disable-3d-apis"])):
                browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS + flags)
                page = browser.new_page(base_url=address)
                if not flags:
                    time_recolouring(page, protein)
                    open_large_graph(page, client)
                    row(
                        "between frames over that graph: median; p95",
                        frames_while_pointing(page, page.locator(".graph")),
                    )
                open_long_protein(page, client, protein)
                gaps = frames_while_pointing(page, page.get_by_role("img", name="Pair map"))
                row(f"between frames over a {LENGTH:,}-residue map of {PAIRS:,} pairs, with {name}: median; p95", gaps)
                browser.close()
