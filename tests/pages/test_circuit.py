"""The circuit's story, its flow and its graph."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.pages.looking import exported, serious_violations, words_of


@pytest.fixture
def page(plain_page):
    return plain_page


def key_of(node):
    return "{track}.{block}:{concept}".format(**node)


def features(client, limit, **facets):
    found = client.get("/api/features", params={"sort": "edges", "limit": limit, **facets}).json()
    return [feature["id"] for feature in found["items"]]


def test_a_sentence_leads_to_its_link_to_every_edge_and_to_the_concepts_graph(page, client):
    flow = client.get("/api/flow").json()
    statement = flow["story"]["feeds"][0]
    (link,) = (one for one in flow["links"] if all(one[end] == statement[end] for end in ("source", "target")))
    page.goto("/circuit")
    expect(page.get_by_role("main")).to_contain_text(flow["story"]["traced_on"])
    assert "A dot is a concept" in words_of(exported(page, "SVG"))

    page.get_by_role("button", name=re.sub("[“”]", "", statement["text"])).click()
    edges = page.get_by_role("region", name="Edges of the link")
    expect(edges).to_contain_text(f"of {link['edges']:,} edge")
    expect(edges).to_be_in_viewport()
    assert serious_violations(page) == []

    # The heaviest link's curve is clicked where it is drawn, and its edges go on past the first few.
    page.get_by_role("button", name="Back to the whole flow").click()
    expect(edges).to_be_hidden()
    curve = page.locator(".link .reach").last
    curve.scroll_into_view_if_needed()
    box = curve.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(edges.get_by_role("row")).to_have_count(5)
    edges.get_by_role("button", name="More edges").click()
    expect(edges.get_by_role("row")).to_have_count(min(105, flow["links"][0]["edges"]))

    # The weakest link's concept draws links too, and is chosen from the keyboard.
    weakest = page.get_by_role("button", name=key_of(flow["links"][-1]["target"]), exact=True)
    weakest.press("Enter")
    expect(weakest).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".link").first).to_be_attached()
    weakest.press("ArrowUp")
    expect(page.locator(".dot:focus")).to_have_attribute("aria-pressed", "false")

    concept = client.get("/api/flow/concept", params={"node": key_of(flow["links"][0]["target"])}).json()
    page.get_by_role("button", name=key_of(flow["links"][0]["target"]), exact=True).click()
    expect(page.get_by_role("region", name="Features of the concept")).to_contain_text(f"{concept['total']} feature")
    page.get_by_role("link", name="open as a graph").click()
    graph = page.get_by_role("group", name="Feature graph")
    ids = [feature["id"] for feature in concept["features"]] + concept["partners"]
    expect(graph.locator(".name")).to_have_count(len(ids))
    assert set(graph.locator(".name").all_text_contents()) == set(ids)
    assert graph.locator(".curves path").count() >= len(concept["partners"]) > 0


def test_an_expansion_keeps_a_pin_and_says_when_it_can_add_nothing(page, client):
    (feature,) = features(client, 1, track="pair", block=0)
    page.goto(f"/graph?nodes={feature}&chosen={feature}")
    page.get_by_role("button", name="Expand upstream").click()
    expect(page.get_by_text("No other edge leads upstream")).to_be_visible()

    held = []
    page.route("**/edges?direction=out*", lambda route: held.append(route))
    page.get_by_role("button", name="Expand downstream").click()
    page.get_by_role("button", name="Pin", exact=True).click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    held[0].continue_()
    boxes = page.get_by_role("group", name="Feature graph").get_by_role("button")
    expect(boxes).to_have_count(6)
    assert parse_qs(urlsplit(page.url).query)["pinned"] == [feature]

    page.get_by_role("button", name="Expand upstream").click()
    expect(page.get_by_text("No other edge")).to_be_visible()
    boxes.last.press("Enter")
    expect(page.get_by_text("No other edge")).to_be_hidden()

    full = features(client, 400, track="pair", block=4)
    page.goto(f"/graph?nodes={','.join(full)}&chosen={full[0]}")
    expect(page.get_by_text("A graph holds up to 400 features")).to_be_visible()
    expect(page.get_by_role("button", name="Expand upstream")).to_be_disabled()


def test_a_views_name_is_not_blank_outlasts_a_refusal_and_does_not_widen_the_page(page, client):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/graph?nodes={features(client, 1, track='pair')[0]}")
    name = page.get_by_label("The view's name")
    name.fill("  ")
    name.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("A view needs a name.")

    page.route("**/api/views", lambda route: route.fulfill(status=422, json={"detail": "Not saved."}), times=1)
    name.fill("W" * 200)
    name.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Not saved.")
    expect(name).to_have_value("W" * 200)
    name.press("Enter")
    expect(page.get_by_role("link", name="W" * 200)).to_be_visible()
    assert (page.evaluate("document.documentElement.scrollWidth"), serious_violations(page)) == (390, [])
    page.get_by_role("button", name="Delete WWW").click()
    expect(page.get_by_role("link", name="W" * 200)).to_be_hidden()


def test_a_cancelled_ablation_can_be_run_again(page, client):
    edge = client.get("/api/highlights").json()["edges"][-1]
    ends = {end: edge[end] for end in ("source", "target")}
    job = client.post("/api/ablations", json=ends | {"protein": edge["example"]}).json()["id"]
    client.post(f"/api/jobs/{job}/cancel")
    page.goto(f"/edges/{edge['source']}/{edge['target']}?ablations={job}")
    expect(page.get_by_role("button", name="Test by ablation")).to_be_enabled()
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_role("region", name="Ablation").get_by_role("cell", name=edge["example"])).to_be_visible()
