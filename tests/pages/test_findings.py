"""A submission's findings. They are planted in a real result, so it does not matter which calls the atlas makes."""

import re

import pytest
from playwright.sync_api import expect

from foldlens.atlas.records import Alignment, Neighbour, TransferredSite
from foldlens.proteins.records import Recorded
from foldlens.sites.records import Contribution, Region, Site
from tests.commands import finished
from tests.pages.looking import pixels, serious_violations

FINGER = "MERPYACPVESCDRRFSRSDELTRHIRIHTGQK"
CAUSES = [Contribution(id="lm.30.1", label="<b>planted</b>", logit=2.5)]


def called(kind, position, **fields):
    usual = {"score": 0.9, "plddt": 80, "partner": None, "check": None, "features": CAUSES, "remainder": -0.5}
    return Site(type=kind, start=position, end=position, **usual | fields)


PLANTED = {
    "regions": [
        Region(
            type="zinc_finger", name="C2H2", pfam="PF00096", start=5, end=29, score=0.95, features=CAUSES, remainder=4
        )
    ],
    "sites": [called("metal_binding", position, ligand="zinc", group=1) for position in (7, 12, 25, 29)],
    "known_sites": [Recorded(type="modified_residue", start=17, end=17, partner=None)],
    "similar": [
        Neighbour(
            id="P01112",
            name="A relative",
            similarity=0.8,
            shared_features=["lm.30.2"],
            alignment=Alignment(start=5, relative_start=105, own="YACPVESC", relative="YAC--ESC", identity=0.75),
            transferred=[TransferredSite(type="active_site", start=11, end=11, partner=None)],
        )
    ],
}


@pytest.fixture
def open_with(page, client):
    def opened(planted):
        job = finished(client, FINGER)
        protein = job["result"]["proteins"][0]
        protein |= {field: [record.model_dump() for record in records] for field, records in planted.items()}
        page.route(f"**/api/submissions/{job['id']}", lambda route: route.fulfill(json=job))
        page.goto(f"/submissions/{job['id']}")
        return protein

    return opened


def test_findings_lead_the_page_and_each_shows_its_reasons_and_its_origin(page, open_with):
    protein = open_with(PLANTED)
    regions = page.get_by_role("region", name="Regions")
    sites = page.get_by_role("region", name="Sites")
    notable = page.get_by_role("region", name="Notable features")
    relatives = page.get_by_role("region", name="Similar proteins")
    legend = page.locator(".legend")
    expect(regions.locator("tbody td")).to_have_text(["C2H2: 5–29", "PF00096", "0.95"])
    expect(sites.get_by_role("button")).to_have_text(["Zinc: C7 C12 H25 H29", "Modified residue: S17"])
    expect(sites.locator(".tag")).to_have_text(["predicted", "known"])
    expect(relatives.locator(".tag")).to_have_text(["transferred"])
    expect(page.locator(".names .tag")).to_have_text(["predicted", "predicted", "known", "transferred"])
    for part in (regions, sites, notable, relatives, page.locator(".strips").get_by_text("C2H2")):
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(legend).to_contain_text("C2H2 (predicted)")
    opened = pixels(page)
    assert opened["blue"] > 1000
    assert opened["warm"] > 100

    regions.get_by_role("button").press("Enter")
    expect(regions).to_contain_text(re.compile(r"<b>planted</b> \+2.5 log-odds.*Remainder.*\+4 log-odds"))
    sites.get_by_role("button", name="Zinc").press("Enter")
    expect(sites.get_by_text("−0.5 log-odds").first).to_be_visible()
    expect(page.locator(".lit")).to_have_count(4)
    chosen = pixels(page)
    assert chosen["blue"] == 0
    assert chosen["warm"] > 100

    expect(relatives.locator("pre")).to_be_hidden()
    relatives.locator("summary", has_text="Identity 75%").press("Enter")
    expect(relatives.get_by_text("105 YAC--ESC")).to_be_visible()
    assert serious_violations(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_js_property("scrollWidth", 390)
    assert serious_violations(page) == []

    relatives.get_by_role("button", name="Active site: S11").press("Enter")
    expect(legend).to_contain_text("Active site (transferred)")
    notable.get_by_role("button").first.press("Enter")
    expect(page.locator(".names")).to_contain_text(protein["notable"][0]["id"])
    expect(legend).to_contain_text("Activation")
    page.get_by_label("Colour by").select_option("confidence")
    expect(legend).to_contain_text("The fold's confidence")


def test_a_result_without_findings_opens_on_its_confidence_and_claims_no_alignment(page, open_with):
    open_with({"regions": [], "sites": [], "notable": [], "similar": [Neighbour(id="P01112", name="", similarity=0.8)]})
    expect(page.locator(".legend")).to_contain_text("The fold's confidence")
    expect(page.get_by_role("region", name="Similar proteins").locator(".entry")).to_have_text("P01112 Similarity 0.80")
    expect(page.get_by_role("region", name="Notable features")).to_have_count(0)
    expect(page.get_by_label("Colour by")).to_have_count(0)
