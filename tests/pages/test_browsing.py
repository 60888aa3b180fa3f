"""Searching, the lists, and a feature's page."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.pages.looking import colours, exported, serious_violations, words_of
from tests.samples import UBIQUITIN


@pytest.fixture
def page(plain_page):
    return plain_page


@pytest.fixture
def edited(client):
    """The first of the language model's features that score well, under an edited label."""
    edits = f"/api/features/{listed(client, 'features', track='lm', min_score=0.9)['items'][0]['id']}/edits"
    client.post(edits, json={"label": "<i>my</i> motif"})
    yield
    client.post(edits, json={"label": None})


def listed(client, path, **params):
    return client.get(f"/api/{path}", params=params).json()


def settled(page):
    expect(page.locator(".results[aria-busy=true]")).to_have_count(0)
    return page


def test_results_follow_typing_and_a_proteins_name_is_its_link(page, client):
    page.goto("/search")
    box = page.get_by_role("searchbox")
    expect(box).to_be_focused()
    box.press_sequentially("disulphide")
    first = listed(client, "search", q="disulphide")["features"]["items"][0]
    expect(page.get_by_role("region", name="Features found").get_by_role("row").nth(1)).to_contain_text(first["id"])
    assert serious_violations(settled(page)) == []
    box.fill("<b>nothing</b>")
    expect(page.get_by_role("status")).to_contain_text("Nothing in this atlas matches")

    box.fill("human haemoglobin")
    first = listed(client, "proteins", q="human haemoglobin")["items"][0]
    link = page.get_by_role("region", name="Proteins found").get_by_role("link", name="Hemoglobin").first
    expect(link).to_have_attribute("href", f"/proteins/{first['id']}")
    page.goto("/features?q=haemoglobin")
    page.get_by_role("link", name=re.compile(r"Also \d+ proteins")).click()
    expect(page.get_by_label("Search proteins")).to_have_value("haemoglobin")

    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.get_by_role("searchbox").fill(UBIQUITIN)
    expect(page.get_by_role("textbox", name="Sequence")).to_have_value(UBIQUITIN)
    assert not any(UBIQUITIN[:8] in address for address in [*addresses, page.url])


def test_next_goes_to_the_top_and_a_page_past_the_end_is_the_last(page, client):
    total = listed(client, "proteins")["total"]
    page.goto("/proteins?offset=junk")
    expect(page.get_by_text(f"1 to 50 of {total:,}")).to_be_visible()
    page.get_by_role("button", name="Next").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 0
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("51 to 100 of")).to_be_attached()
    assert page.evaluate("scrollY") == 0
    assert serious_violations(settled(page)) == []

    page.goto(f"/proteins?offset={total + 75}")
    last = (total - 1) // 50 * 50
    expect(page.get_by_text(f"{last + 1:,} to {total:,} of {total:,}")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(total - last)


@pytest.mark.usefixtures("edited")
def test_a_blank_label_keeps_an_edit_and_the_edit_stays_in_the_score_filter(page, client):
    page.goto("/features?score=0.9")
    page.get_by_label("Track").select_option("lm")
    total = listed(client, "features", track="lm", min_score=0.9)["total"]
    expect(page.get_by_text(f"of {total:,} features")).to_be_attached()
    row = page.locator("tbody tr").first
    expect(row).to_contain_text("<i>my</i> motif edited")
    assert serious_violations(settled(page)) == []
    row.get_by_role("link").first.click()

    expect(page.get_by_role("region", name="How sure we are")).to_contain_text("Not tested")
    page.get_by_label("Your label").fill("  ")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    page.get_by_role("button", name="Revert").click()
    expect(page.get_by_role("region", name="How sure we are")).to_contain_text("homology clusters")


def test_edit_a_label_find_it_and_take_it_back(page, client):
    feature = listed(client, "features", category="burial")["items"][0]
    page.goto(f"/features/{feature['id']}")
    labels = page.get_by_role("region", name="Labels")
    expect(labels).to_contain_text("held-out clusters, each from an experimental structure")
    page.get_by_label("Your label").fill("<i>core</i> keystone")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("<i>core</i> keystone")
    expect(labels).to_contain_text(feature["label"])
    page.goto("/features?q=keystone")
    page.get_by_role("link", name="<i>core</i> keystone").click()
    page.get_by_role("button", name="Revert").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{feature['label']} {feature['id']}")


def test_a_feature_leads_with_its_meaning_its_proteins_and_how_sure_we_are(page, client):
    first = next(one for one in listed(client, "features")["items"] if one["proteins"] > 1)
    feature = listed(client, f"features/{first['id']}")
    page.goto(f"/features/{feature['id']}")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{feature['label']} {feature['id']}")
    expect(page.get_by_role("region", name="What it means")).to_contain_text("sapling")
    measured = next(one["measurement"] for one in feature["labels"] if one["origin"] == feature["label_origin"])
    expect(page.get_by_role("region", name="How sure we are")).to_contain_text(f"{measured['clusters']} unrelated")

    grid = page.get_by_role("region", name="Strongest proteins")
    expect(grid.locator("svg")).to_have_count(len(feature["examples"]))
    assert colours(grid.locator("svg").first)["warm"] > 20
    example = feature["examples"][1]
    grid.get_by_role("button", name=example["protein"]).press("Enter")
    expect(page.get_by_role("img", name=f"Structure of {example['protein']}")).to_be_in_viewport(ratio=0.9)
    why = urlsplit(page.get_by_role("link", name="Why?", exact=True).get_attribute("href"))
    site = "-".join(str(ends[0]) for ends in (example["activations"]["i"], example["activations"]["j"]) if ends)
    assert why.path == "/why"
    assert dict(parse_qsl(why.query)) == {"protein": example["protein"], "feature": feature["id"], "at": site}
    assert serious_violations(settled(page)) == []

    figure = words_of(exported(page, "SVG", grid))
    assert [word for word in (example["protein"], "Activation", "sapling") if word not in figure] == []
    plot = words_of(exported(page, "SVG", page.get_by_role("region", name="Where it fires", exact=True)))
    assert [word for word in ("residue type", feature["id"], "sapling") if word not in plot] == []
