"""The pages on other servers than the default: an ESMFold-shaped atlas beside the bundled one, behind a token."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.lab import Server
from tests.pages.looking import BOX, pixels, serious_violations

TOKEN = "a-token-of-some-length"


@pytest.fixture(scope="module")
def guarded(small_atlas, tmp_path_factory):
    settings = {"FOLDLENS_HOME": str(tmp_path_factory.mktemp("guarded")), "FOLDLENS_TOKEN": TOKEN}
    with Server(["serve", "--atlas", small_atlas.folder, "--atlas", "bundled"], os.environ | settings) as server:
        yield server.client


def test_an_esmfold_shaped_atlas_has_a_home_of_its_own_and_nothing_of_saplings(watched, browser, guarded, small_atlas):
    gallery = guarded.get("/api/gallery").json()
    assert "site" not in [story["name"] for story in gallery["stories"]]
    with watched(browser, guarded) as page:
        page.goto("/")
        expect(page.locator(".lead")).to_contain_text(f"The model here is {small_atlas.model.name}.")
        expect(page.locator(".card")).to_have_count(len(gallery["examples"]) + len(gallery["stories"]))
        assert pixels(page)["warm"] > 0
        assert "sapling" not in page.get_by_role("main").inner_text().lower()
        assert serious_violations(page) == []

        page.locator(".card").first.click()
        expect(page.get_by_role("main")).to_contain_text(gallery["examples"][0]["feature"])
        page.goto("/stories/site")
        expect(page.get_by_role("main")).to_contain_text("This atlas has no such story")
        page.get_by_role("banner").get_by_role("link", name="Evidence").click()
        expect(page.get_by_role("article")).to_contain_text("has not been run")
        expect(page.get_by_role("navigation", name="Studies").get_by_text("Too little data")).to_have_count(10)
        assert "sapling" not in page.get_by_role("main").inner_text().lower()


def test_every_link_stays_in_the_chosen_atlas(watched, plain_browser, guarded):
    _, bundled = (atlas["name"] for atlas in guarded.get("/api/atlases").json()["items"])
    opening = guarded.get("/api/opening", params={"atlas": bundled}).json()["opening"]
    with watched(plain_browser, guarded, "WebGL") as page:
        page.goto("/")
        page.get_by_label("Atlas", exact=True).select_option(bundled)
        expect(page.get_by_role("banner")).to_contain_text("Model sapling")
        expect(page.get_by_role("figure")).to_contain_text(opening["feature"]["label"])
        story = page.get_by_role("link", name="How a hairpin forms")
        expect(story).to_be_visible()
        links = page.locator("a[href^='/']").evaluate_all("links => links.map((link) => link.href)")
        assert [link for link in links if "atlas=" not in link] == []

        story.click()
        page.get_by_role("link", name="Next", exact=True).click()
        expect(page.get_by_role("heading", name="A feature for the rungs")).to_be_visible()
        expect(page.get_by_role("banner")).to_contain_text("Model sapling")


def test_the_token_is_asked_for_once_and_what_was_typed_is_kept(watched, plain_browser, guarded):
    with watched(plain_browser, guarded, "401|WebGL") as page:
        page.goto("/")
        page.get_by_label(BOX).fill(">mine\nMQIFVKTLTGKTITLEVEPS")
        page.get_by_role("button", name="Annotate").click()
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Keep it").click()
        page.get_by_role("button", name="Annotate").click()
        expect(page).to_have_url(re.compile("/submissions/."))
        expect(page.get_by_role("img", name="Structure of mine")).to_be_visible()

        page.goto("/features/pair.0.1")
        page.get_by_label("Your label").fill("mine")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("mine")

        page.evaluate("localStorage.clear()")
        page.get_by_label("Your label").fill("yours")
        page.get_by_role("button", name="Save").click()
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Keep it").click()
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("yours")
