"""What people come to do, from start to finish."""

import json
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from tests.commands import finished
from tests.pages.looking import colours, exported, pixels, serious_violations
from tests.samples import PEPTIDES, UBIQUITIN


def show_every_feature(answer):
    """An answer lists only its first ten at first."""
    expect(answer.get_by_role("columnheader", name="Activation")).to_be_visible()
    for button in answer.get_by_role("button", name=re.compile(r"^Show \d+ more")).all():
        button.click()


def test_find_a_disulfide_feature_and_see_it_on_bonded_cysteines(page, client):
    page.goto("/search")
    page.get_by_role("searchbox").press_sequentially("disulfide")
    found = page.get_by_role("region", name="Features found")
    found.get_by_role("link", name="Residue in a disulfide").first.click()

    assert pixels(page)["warm"] > 500
    example = client.get(f"/api{urlsplit(page.url).path}").json()["examples"][0]
    protein = client.get(f"/api/proteins/{example['protein']}").json()
    strongest = np.array(example["activations"]["i"][:6]) - 1
    assert {protein["sequence"][at] for at in strongest} == {"C"}
    ca = np.array(protein["ca"])
    cysteines = [at for at, letter in enumerate(protein["sequence"]) if letter == "C"]
    to_nearest_other = np.sort(cdist(ca[strongest], ca[cysteines]))[:, 1]
    assert np.median(to_nearest_other) < 7.5
    tracks = page.get_by_role("slider", name="Position")
    tracks.hover(
        position={"x": tracks.bounding_box()["width"] * (strongest[0] + 0.5) / len(protein["sequence"]), "y": 35}
    )
    expect(page.locator(".legend output")).to_contain_text(f"C{strongest[0] + 1}: {example['max']:.3g}")
    assert serious_violations(page) == []


def test_browse_to_a_pair_feature_and_follow_an_edge(page, client):
    page.goto("/features")
    expect(page.get_by_role("banner")).to_contain_text("sapling")
    page.get_by_label("Track").select_option("pair")
    page.get_by_label("Search features").press_sequentially("in contact")
    found = client.get("/api/features", params={"q": "in contact", "track": "pair"}).json()
    expect(page.get_by_text(f"of {found['total']:,} features")).to_be_visible()
    page.get_by_role("button", name="Map by similarity").click()
    expect(page.get_by_role("region", name="Map")).to_contain_text(f"pair {found['total']:,} of")
    assert serious_violations(page) == []
    feature = next(one["id"] for one in found["items"] if one["edges"] and one["proteins"] > 1)
    page.get_by_role("link", name=feature, exact=True).click()

    expect(page.get_by_role("heading", level=1)).to_contain_text(feature)
    drawn = pixels(page)
    assert drawn["grey"] > 1000
    assert drawn["warm"] > 1000
    examples = client.get(f"/api/features/{feature}").json()["examples"]
    assert colours(page.get_by_role("img", name="Pair map"))["warm"] > 100
    page.get_by_role("button", name=examples[1]["protein"]).click()
    expect(page.get_by_role("img", name=f"Structure of {examples[1]['protein']}")).to_be_visible()
    assert pixels(page) != drawn

    edges = page.get_by_role("region", name=re.compile("^Edges"))
    neighbour = edges.get_by_role("link").first.inner_text()
    edges.get_by_role("link", name=neighbour, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(neighbour)
    page.go_back()
    expect(page.get_by_role("img", name=f"Structure of {examples[1]['protein']}")).to_be_visible()


def test_submit_ubiquitin_look_into_it_and_delete_it(page, client):
    page.goto("/annotate")
    page.get_by_role("textbox", name="Sequence").fill("GSA7WK")
    page.get_by_role("button", name="Fold and annotate").click()
    expect(page.get_by_role("alert")).to_contain_text("'7' at position 4")

    page.get_by_role("textbox", name="Sequence").fill(f"><b>ubiquitin</b>\n{UBIQUITIN}")
    page.reload()
    page.get_by_role("button", name="Fold and annotate").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>ubiquitin</b>", timeout=400_000)
    expect(page.get_by_text("76 residues, folded by sapling")).to_be_visible()
    page.goto(f"{page.url}?colour=confidence")
    assert pixels(page)["blue"] > 3000

    by_tap = page.get_by_role("region", name="Ranked features")
    by_tap.get_by_label("Track").select_option("single")
    ranked = by_tap.get_by_role("button", name=re.compile(r"^single\.7"))
    expect(ranked).to_have_count(10)
    ranked.first.click()
    expect(page.locator(".legend")).to_contain_text("Activation")
    painted = pixels(page)
    assert painted["warm"] > 50
    assert painted["blue"] == 0
    page.reload()
    expect(ranked.first).to_have_attribute("aria-pressed", "true")

    tracks = page.get_by_role("slider", name="Position")
    at = page.get_by_role("region", name="At the site")
    for key in ("PageDown", "ArrowRight", "ArrowRight", "Enter"):
        tracks.press(key)
    show_every_feature(at)
    expect(at).to_contain_text(re.compile(r"At I13.*single\.7\."))
    assert pixels(page)["blue"] > 0
    structure = page.locator(".structure canvas")
    box = structure.bounding_box()
    for x in range(0, 260, 20):  # Until a click lands on the chain.
        structure.click(position={"x": box["width"] / 2 - 100 + x, "y": box["height"] / 2})
        page.wait_for_timeout(300)
        if "at=13" not in page.url:
            break
    expect(at).not_to_contain_text("At I13")
    page.wait_for_timeout(1000)
    pair_map = page.get_by_role("img", name="Pair map")
    side = pair_map.bounding_box()["width"]
    pair_map.click(position={"x": 0.1 * side, "y": 0.9 * side})
    expect(at.get_by_role("heading")).to_contain_text("–")
    show_every_feature(at)
    expect(at).to_contain_text("pair.7.")
    last = colours(pair_map)
    taps = client.get("/api/atlases").json()["items"][0]["manifest"]["dictionaries"]
    first_block = sum(tap.startswith("lm.") for tap in taps)
    with page.expect_response(lambda reply: "/api/inspections/" in reply.url and '"block":0' in reply.text()):
        page.get_by_role("slider", name="Depth").fill(str(first_block))
    expect(at).to_contain_text("pair.0.")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert 0 < colours(pair_map)["grey"] != last["grey"]

    address = f"/api{urlsplit(page.url).path}"
    page.get_by_role("link", name="Submissions").click()
    expect(page.get_by_role("heading", level=1)).not_to_contain_text("ubiquitin")
    expect(page.get_by_role("row", name="ubiquitin")).to_contain_text("Done")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("None yet")).to_be_visible()
    assert client.get(address).status_code == 404


def test_go_from_a_pair_concept_to_an_edge_and_test_it(page, client):
    heaviest = client.get("/api/flow", params={"route": "pair to pair"}).json()["links"][0]["target"]
    page.goto("/circuit")
    page.get_by_label("Route").select_option("pair to pair")
    page.get_by_role("button", name="{track}.{block}:{concept}".format(**heaviest), exact=True).click()
    page.get_by_role("region", name="Heaviest links").get_by_role("button").first.click()
    expect(page.get_by_role("region", name="Edges of the link")).to_be_visible()
    assert serious_violations(page) == []
    page.get_by_title("Open the edge to test it").first.click()
    rows = page.get_by_role("region", name="Ablation").locator("tbody tr:not(:has-text('atlas was built'))")
    page.get_by_role("button", name="Test by ablation").click()
    expect(rows.first).to_contain_text(re.compile(r"[+−]\d"))
    page.goto(urlsplit(page.url).path)
    expect(rows.first).to_be_visible()
    page.get_by_role("button", name="paint both ends").click()
    expect(page.locator(".legend .scale")).to_have_count(2)
    expect(page.locator(".strips canvas")).to_have_count(2)
    assert pixels(page)["warm"] > 0
    assert colours(page.locator(".strips canvas").first)["blue"] > 0
    assert serious_violations(page) == []


def test_grow_a_graph_arrange_it_save_it_and_export_it(plain_page, client):
    page = plain_page
    feature = client.get("/api/features", params={"track": "pair", "block": 4, "sort": "edges"}).json()["items"][0][
        "id"
    ]
    page.goto(f"/graph?nodes={feature}&chosen={feature}")
    boxes = page.get_by_role("group", name="Feature graph").get_by_role("button")
    for direction, count in (("upstream", 6), ("downstream", 11)):
        page.get_by_role("button", name=f"Expand {direction}").click()
        expect(boxes).to_have_count(count)
    page.get_by_role("button", name="Pin", exact=True).click()
    boxes.nth(0).press("Enter")
    expect(boxes.nth(0)).to_have_attribute("aria-pressed", "true")
    boxes.nth(1).press("Shift+Enter")
    expect(boxes.nth(1)).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Name in this view").fill("<b>in</b>: puts")
    page.get_by_role("button", name="Group", exact=True).click()
    expect(boxes).to_have_count(10)
    page.get_by_label("The view's name").fill("a story")
    page.get_by_role("button", name="Save the view").click()
    assert serious_violations(page) == []

    assert "<b>in</b>: puts" in list(ElementTree.fromstring(exported(page, "SVG")).itertext())
    graph = json.loads(exported(page, "JSON"))
    assert (len(graph["nodes"]), graph["arrangement"]["pinned"], graph["model"]["name"]) == (11, [feature], "sapling")
    page.get_by_role("button", name="Keep only pinned").click()
    expect(boxes).to_have_count(1)
    page.go_back()
    expect(boxes).to_have_count(10)
    page.goto("/circuit")
    page.get_by_role("link", name="a story").click()
    expect(boxes.filter(has_text="<b>in</b>: puts")).to_be_visible()


def test_trace_and_scale_a_feature_and_open_a_variant_from_the_heat_map(plain_page, client):
    page = plain_page

    def changed_fold(title):
        return page.get_by_role("article", name=title, exact=True).get_by_role("group", name="Changed fold")

    villin = PEPTIDES["P02640"][1]
    job = finished(client, villin)
    feature = next(one["id"] for one in job["result"]["proteins"][0]["features"] if one["tap"] == "pair.4")
    page.goto(f"/submissions/{job['id']}?feature={feature}")
    page.get_by_role("button", name="fire here?").click()
    expect(page.get_by_role("group", name="Causes").get_by_role("link", name="pair.2.").first).to_be_visible()
    page.get_by_role("button", name="Refold").click()
    expect(changed_fold(f"Scaled {feature} by 0")).to_contain_text("TM-score")

    page.get_by_role("button", name="Score every substitution").click()
    cells = page.get_by_role("img", name="Substitution scores")
    expect(cells).to_be_visible()
    cells.click(position={"x": 5.5 * cells.bounding_box()["width"] / len(villin), "y": 6})
    expect(page.get_by_role("article", name="F6A", exact=True)).to_contain_text("log-likelihood ratio")
    page.reload()
    expect(changed_fold("F6A")).to_contain_text("Marked: A6")
