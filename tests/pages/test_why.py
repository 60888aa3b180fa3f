"""From a contact or a called site to its attribution graph, and on to experiments."""

import re

import pytest
from playwright.sync_api import expect

from tests.commands import finished
from tests.pages.looking import colours, exported, serious_violations, words_of

WW_DOMAIN = "KLPPGWEKRMSRSSGRVYYFNHITNASQWERPSG"
ZINC_FINGER = "MERPYACPVESCDRRFSRSDELTRHIRIHTGQK"


@pytest.fixture
def page(plain_page):
    return plain_page


def test_ask_why_of_a_contact_read_the_answer_test_it_and_share_it(watched, plain_browser, page, client):
    submission = finished(client, f">ww\n{WW_DOMAIN}")["id"]
    started = []

    def count_graphs(request):
        if request.method == "POST" and "/api/attributions" in request.url:
            started.append(request.url)

    page.on("request", count_graphs)
    page.goto(f"/why?submission={submission}&protein=ww")
    pair_map = page.get_by_role("img", name="Pair map", exact=True)
    cell = pair_map.bounding_box()["width"] / len(WW_DOMAIN)
    page.mouse.click(pair_map.bounding_box()["x"] + 19.5 * cell, pair_map.bounding_box()["y"] + 6.5 * cell)
    expect(page.get_by_label("and residue")).to_have_value("20")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Why?").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Why are E7 and F20 in contact?")
    expect(page).to_have_url(re.compile("attributions="))
    page.reload()
    answer = page.get_by_role("region", name="The answer")
    expect(answer).to_contain_text("(sapling) makes the contact E7-F20")
    graph = client.get(f"/api/attributions/{re.search('attributions=([0-9a-f]+)', page.url)[1]}").json()["result"]

    # Residues are at the start, and the last block at the end.
    chart = page.get_by_role("group", name="Attribution graph", exact=True)
    last = next(step for step in reversed(graph["answer"]) if step["stage"].startswith("Block"))
    node = chart.get_by_role("button", name=re.compile(rf"{last['nodes'][-1]}\b"))
    assert chart.get_by_role("button", name="residue.").last.bounding_box()["y"] < node.bounding_box()["y"]
    page.get_by_role("button", name=f"Show all {len(graph['nodes'])} nodes").click()
    expect(chart.get_by_role("button")).to_have_count(len(graph["nodes"]))
    page.get_by_role("button", name="Show the strongest").click()
    assert "what the outcome loses in log-odds" in words_of(exported(page, "SVG"))

    node.press("Enter")
    expect(page.get_by_role("complementary").locator(".legend")).to_contain_text("Effect at the site")
    assert colours(pair_map)["warm"] > 0
    page.get_by_role("button", name="Ablate", exact=True).click()
    results = page.get_by_role("region", name="Experiments").get_by_role("article")
    expect(results).to_contain_text("The probability of the contact E7–F20 goes from")
    expect(results.get_by_role("img", name="Structure of")).to_have_count(2)
    results.get_by_role("button", name="Hide the folds").click()
    page.get_by_role("button", name="Clamp", exact=True).click()
    page.get_by_label("Mutate to").select_option("P")
    page.get_by_role("button", name="Mutate", exact=True).click()
    expect(results.filter(has_text="goes from")).to_have_count(3)
    expect(results.last).to_contain_text(re.compile(r"With the mutation [A-Z]\d+P"))
    assert serious_violations(page) == []

    page.get_by_role("button", name="Pin", exact=True).click()
    page.get_by_label("Name in this view").fill("the <b>pairing</b>")
    page.get_by_role("button", name="Name", exact=True).click()
    expect(node).to_contain_text("the <b>pairing</b>")
    page.get_by_label("The view's name").fill("its hairpin")
    page.get_by_role("button", name="Save the view").click()
    saved = page.get_by_role("link", name="its hairpin")
    expect(saved).to_have_attribute("href", re.compile(r"^/why\?.*contact=7-20.*pinned=.*groups="))
    assert submission not in client.get("/api/views").text

    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    with watched(plain_browser, client, "WebGL", **phone) as colleague:
        colleague.on("request", count_graphs)
        colleague.goto(re.sub("&(steerings|comparisons)=[0-9a-f]+", "", page.url))
        expect(colleague.get_by_role("button", name="the <b>pairing</b> (pinned)")).to_be_visible()
        assert (colleague.evaluate("document.documentElement.scrollWidth"), serious_violations(colleague)) == (390, [])
    assert len(started) == 1
    client.delete(f"/api/jobs/{submission}")


def test_a_called_sites_why_traces_the_call_itself_and_leads_on_to_its_contacts(page, client):
    job = finished(client, f">finger\n{ZINC_FINGER}")
    site = next(one for one in job["result"]["proteins"][0]["sites"] if one["remainder"] is not None)
    page.goto(f"/why?submission={job['id']}&protein=finger&site={site['start']}&type={site['type']}")
    expect(page.get_by_role("heading", level=1)).to_contain_text(
        f"{site['start']} called “{site['type'].replace('_', ' ')}"
    )
    expect(page.get_by_role("region", name="The answer")).to_contain_text("head on sapling reads")
    graph = client.get(f"/api/attributions/{re.search('attributions=([0-9a-f]+)', page.url)[1]}").json()["result"]
    assert graph["target"]["probability"] == pytest.approx(site["score"], abs=0.02)
    chart = page.get_by_role("group", name="Attribution graph", exact=True)
    expect(chart.get_by_role("button", name="residue.").first).to_be_visible()
    expect(chart.get_by_role("button", name=re.compile(r"^lm\.")).first).to_be_visible()
    expect(page.get_by_role("link", name="why it makes its contacts")).to_have_attribute(
        "href", re.compile(f"(around|contact)={site['start']}-")
    )
    assert serious_violations(page) == []


def test_an_atlas_proteins_address_asks_its_question_and_a_bad_one_says_why(page, client):
    protein = client.get("/api/proteins", params={"limit": 1}).json()["items"][0]
    page.route("**/api/attributions*", lambda route: route.fulfill(status=422, json={"detail": "Not run."}))
    with page.expect_request("**/api/attributions*") as sent:
        page.goto(f"/why?protein={protein['id']}&feature=pair.4.1&at=3-9")
    asked = sent.value.post_data_json
    assert (asked["protein"], asked["feature"], asked["site"]) == (protein["id"], "pair.4.1", [3, 9])
    expect(page.get_by_role("alert")).to_have_text("Not run.")
    with page.expect_request("**/api/attributions*"):
        page.get_by_role("button", name="Try again").click()

    page.goto(f"/why?protein={protein['id']}&contact=1-99999")
    expect(page.get_by_role("alert")).to_contain_text(f"from 1 to {protein['length']}")
    expect(page.get_by_role("region", name="Choose a contact")).to_be_visible()
