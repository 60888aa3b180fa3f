"""Each number on a page is what its words say that it is."""

import json
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.commands import finished
from tests.pages.looking import exported, serious_violations
from tests.samples import PEPTIDES


@pytest.fixture
def page(plain_page):
    return plain_page


def test_the_circuits_filters_reach_its_edges_its_shares_and_its_files(page, client):
    circuit = client.get("/api/atlases").json()["items"][0]["manifest"]["circuit"]
    page.goto("/circuit?route=pair+to+pair")
    expect(page.get_by_role("main")).to_contain_text(f"{circuit['targets']:,} were traced")
    page.get_by_role("region", name="Heaviest links").get_by_role("button").first.click()
    edges = page.get_by_role("region", name="Edges of the link")
    expect(edges.get_by_title("Open the edge").first).to_be_visible()
    page.get_by_label("Route").select_option("single to pair")
    expect(edges).to_contain_text("None is on the route single to pair")
    expect(edges.get_by_role("link")).to_have_count(0)

    page.get_by_label("Verdict").select_option("supported")
    page.get_by_label("Weight").select_option("100.0")
    page.get_by_label("Route").select_option("pair to pair")
    filters = {"route": "pair to pair", "verdict": "supported", "min_weight": 100}
    share = client.get("/api/flow", params=filters).json()["shares"]["pair to pair"]
    expect(page.get_by_text("that passes the verdict")).to_contain_text(f"pair to pair {share:.0%}")
    expect(page.get_by_label("Route").get_by_role("option")).to_have_count(5)
    page.wait_for_load_state("networkidle")
    assert json.loads(exported(page, "JSON"))["filters"] == filters
    title = ElementTree.fromstring(exported(page, "SVG"))[0].text
    assert "route: pair to pair; verdict: supported; weight: 100 or more" in title
    assert serious_violations(page) == []


def test_weights_into_different_taps_are_neither_added_nor_ranked_together(page, client):
    source = client.get("/api/features", params={"track": "single", "block": 4, "sort": "edges"}).json()["items"][0]
    edges = client.get(f"/api/features/{source['id']}/edges", params={"direction": "out", "limit": 1000}).json()
    heaviest = [next(edge for edge in edges["items"] if edge["target"].startswith(tap)) for tap in ("pair", "single")]
    page.goto(f"/features/{source['id']}")
    groups = page.get_by_role("region", name="Edges out").locator("tbody")
    expect(groups).to_have_count(2)
    for group, edge in zip(groups.all(), heaviest, strict=True):
        expect(group.get_by_role("link").first).to_have_text(edge["target"])

    targets = ",".join(edge["target"] for edge in heaviest)
    page.goto(f"/graph?nodes={source['id']},{targets}&groups={targets}:both&chosen={source['id']}")
    titles = page.get_by_role("group", name="Feature graph").locator("a path title")
    expect(titles).to_have_count(2)
    shown = [re.search(r": .([\d,.]+) into (\w+)", text) for text in titles.all_text_contents()]
    sizes = {found[2]: float(found[1].replace(",", "")) for found in shown}
    assert sizes == pytest.approx({edge["target"].split(".")[0]: abs(edge["weight"]) for edge in heaviest}, rel=0.01)


def test_a_feature_tells_its_two_maxima_apart(page, client):
    found = client.get("/api/features", params={"track": "lm", "sort": "id", "limit": 1000}).json()["items"]
    feature = next(one for one in found if one["example_max"] and 2 * one["example_max"] < one["max"] < 999)
    page.goto(f"/features/{feature['id']}")
    facts = page.get_by_role("region", name="In numbers")
    expect(facts).to_contain_text(f"Atlas max {feature['example_max']:.3g}")
    expect(facts).to_contain_text(f"Overall max {feature['max']:.3g} with the reference proteins")
    expect(page.locator(".legend")).to_contain_text(f"{feature['max']:.3g} (Overall max)")


def test_a_feature_with_no_label_has_no_score(page, client):
    found = client.get("/api/features", params={"q": "unexplained", "limit": 1000}).json()["items"]
    feature = next(one["id"] for one in found if one["label"] == "unexplained")
    page.goto(f"/features/{feature}")
    labels = page.get_by_role("region", name="Labels")
    expect(labels).to_contain_text("No short description held")
    expect(labels).not_to_contain_text("Fit")
    expect(page.get_by_role("region", name="In numbers")).not_to_contain_text("Score")


def test_saplings_confidence_is_not_called_plddt_and_a_figure_without_rows_says_why(page, client):
    empty = 0
    for study in client.get("/api/studies").json()["items"]:
        page.goto(f"/evidence?study={study['name']}")
        expect(page.get_by_role("heading", name=study["title"], level=2)).to_be_visible()
        expect(page.get_by_role("article").get_by_role("table").filter(has_text="pLDDT")).to_have_count(0)
        for figure in study["figures"]:
            if not any(row["figure"] == figure["name"] for row in study["rows"]):
                empty += 1
                shown = page.get_by_role("region", name=figure["title"], exact=True)
                expect(shown).to_contain_text("No result.")
                expect(shown.get_by_role("listitem")).to_have_text(figure["missing"])
                expect(shown.get_by_role("table")).to_have_count(0)
    assert empty > 0


def test_a_steering_that_cannot_reach_the_fold_says_so_first(page, client):
    job = finished(client, PEPTIDES["P02640"][1])
    feature = next(one["id"] for one in job["result"]["proteins"][0]["features"] if one["tap"] == "single.7")
    page.goto(f"/submissions/{job['id']}?feature={feature}")
    page.get_by_role("button", name="Refold").click()
    changed = page.get_by_role("group", name="Changed fold")
    expect(changed).to_be_visible()
    change = client.get(f"/api/steerings/{re.search('steerings=([0-9a-f]+)', page.url)[1]}").json()["result"]
    assert change["notes"]
    expect(changed.get_by_role("status").locator("p")).to_have_text(change["notes"])
    for track in ("single", "pair"):
        expect(changed).to_contain_text(f"{track} {change['disruption_by_track'][track]:.3f}")
