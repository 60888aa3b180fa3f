"""The pages on a phone, in the dark, without WebGL, and on a server that wants its token."""

import os

from playwright.sync_api import expect

from tests.lab import Server
from tests.pages.looking import serious_violations


def test_every_page_fits_a_dark_phone_and_works_without_webgl(watched, launch, client):
    edge = client.get("/api/highlights").json()["edges"][1]
    source = edge["source"]
    target = edge["target"]
    protein = client.get(f"/api/features/{target}").json()["examples"][0]["protein"]
    pages = {
        "/": "Circuits",
        "/features?map=on": "t-SNE",
        f"/features/{target}": "The 3D view cannot be drawn",
        "/proteins": "1 to 50",
        f"/proteins/{protein}?feature={target}": "The 3D view cannot be drawn",
        "/circuit": "Heaviest links",
        f"/graph?nodes={source},{target}&chosen={target}": "2 features and 1 edge",
        f"/edges/{source}/{target}": "The 3D view cannot be drawn",
        "/evidence?study=detection": "Beside the baselines",
        "/annotate": "Fold and annotate",
        "/submissions": "None yet",
    }
    phone = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}
    with watched(launch("--disable-3d-apis"), client, "WebGL", **phone) as page:
        for path, words in pages.items():
            page.goto(path)
            expect(page.get_by_role("main")).to_contain_text(words)
            assert (path, page.evaluate("document.documentElement.scrollWidth"), serious_violations(page)) == (
                path,
                375,
                [],
            )


def test_a_guarded_server_asks_for_its_token_once(watched, browser, small_atlas, tmp_path):
    token = "a-token-of-some-length"
    settings = {"FOLDLENS_HOME": str(tmp_path), "FOLDLENS_TOKEN": token}
    with (
        Server(["serve", "--atlas", small_atlas.folder], os.environ | settings) as server,
        watched(browser, server.client, "401") as page,
    ):
        page.goto("/features/pair.0.1")
        page.get_by_label("Your label").fill("mine")
        page.get_by_role("button", name="Save").click()
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Keep it").click()
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("mine")
