"""The bundled atlas, in a real browser, against a real server and worker."""

import gzip
import io
import re
from urllib.parse import urlsplit

import gemmi
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser import FLAGS, find_chromium
from tests.commands import finished, serving
from tests.samples import PEPTIDES, UBIQUITIN

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def client():
    with serving() as (_, client):
        yield client


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)


@pytest.fixture
def page(browser, client):
    """Fails its test on a script error, or on a request to anywhere but the server."""
    page = browser.new_page(base_url=str(client.base_url), viewport={"width": 1280, "height": 800})
    hosts, errors = set(), []
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on(
        "console", lambda message: message.type == "error" and "422" not in message.text and errors.append(message.text)
    )
    yield page
    page.close()
    assert (hosts - {""}, errors) == ({client.base_url.netloc.decode()}, [])


def pixels(page):
    """How many of the canvas's pixels are grey, as a silent chain is; warm, as activation is; and blue."""
    expect(page.locator(".structure")).to_have_attribute("aria-busy", "false")
    page.wait_for_timeout(1000)  # Mol* draws on a later frame.
    image = np.array(Image.open(io.BytesIO(page.locator(".structure canvas").screenshot())).convert("RGB"), int)
    red, blue = image[..., 0], image[..., 2]
    grey = (np.ptp(image, axis=-1) < 25) & (red < 225) & (red > 40)
    return {"grey": grey.sum(), "warm": (red - blue > 50).sum(), "blue": (blue - red > 50).sum()}


def test_browse_to_a_pair_feature_and_follow_an_edge(page, client):
    page.goto("/")
    expect(page.get_by_role("banner")).to_contain_text("sapling")
    page.get_by_label("Track").select_option("pair")
    page.get_by_label("Search features").press_sequentially("in contact")
    found = client.get("/api/features", params={"q": "in contact", "track": "pair"}).json()
    expect(page.get_by_text(f"of {found['total']:,} features")).to_be_visible()
    feature = found["items"][0]["id"]
    page.get_by_role("link", name=feature, exact=True).click()

    expect(page.get_by_role("heading", level=1)).to_contain_text(feature)
    drawn = pixels(page)
    assert drawn["grey"] > 1000
    assert drawn["warm"] > 1000
    examples = client.get(f"/api/features/{feature}").json()["examples"]
    dots = page.get_by_role("img", name="Contact map").locator("circle")
    expect(dots).to_have_count(len(examples[0]["activations"]["values"]))
    page.get_by_role("button", name=examples[1]["protein"]).click()
    expect(page.get_by_role("img", name=f"Structure of {examples[1]['protein']}")).to_be_visible()
    assert pixels(page) != drawn

    link = page.get_by_role("region", name=re.compile("^Edges")).get_by_role("link").first
    neighbour = link.inner_text()
    link.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(neighbour)
    expect(
        page.get_by_role("region", name=re.compile("^Edges")).get_by_role("link", name=feature, exact=True)
    ).to_be_visible()
    assert pixels(page)["warm"] > 100
    page.go_back()
    expect(page.get_by_role("img", name=f"Structure of {examples[1]['protein']}")).to_be_visible()


def test_submit_ubiquitin_and_paint_its_features(page):
    page.goto("/annotate")
    page.get_by_label("Sequence").fill("GSA7WK")
    page.get_by_role("button", name="Fold and annotate").click()
    expect(page.get_by_role("alert")).to_contain_text("'7' at position 4")

    page.get_by_label("Sequence").fill(f"><b>ubiquitin</b>\n{UBIQUITIN}")
    page.get_by_role("button", name="Fold and annotate").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>ubiquitin</b>", timeout=400_000)
    expect(page.get_by_text("76 residues, folded by sapling")).to_be_visible()
    assert pixels(page)["blue"] > 3000

    page.get_by_label("Tap").select_option("single.7")
    ranked = page.get_by_role("region", name="Ranked features").get_by_role("button", name=re.compile(r"^single\.7"))
    expect(ranked).to_have_count(10)
    ranked.first.click()
    expect(page.locator(".legend")).to_contain_text("Activation")
    painted = pixels(page)
    assert painted["warm"] > 50
    assert painted["blue"] == 0
    page.reload()
    expect(ranked.first).to_have_attribute("aria-pressed", "true")


def test_edit_a_label_find_it_and_take_it_back(page, client):
    feature = client.get("/api/features", params={"category": "burial"}).json()["items"][0]
    page.goto(f"/features/{feature['id']}")
    labels = page.get_by_role("region", name="Labels")
    expect(labels).to_contain_text("held-out clusters, each from an experimental structure")
    page.get_by_label("Your label").fill("<i>core</i> anchor")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("<i>core</i> anchor")
    expect(labels).to_contain_text(feature["label"])
    page.goto("/features?q=anchor")
    page.get_by_role("link", name=feature["id"], exact=True).click()
    page.get_by_role("button", name="Revert").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(feature["label"])


def test_upload_a_structure_and_read_a_disulfide_at_its_author_number(page, client):
    """The structure is the model's own fold of trypsin inhibitor, renumbered from 101."""
    structure = gemmi.read_structure_string(
        finished(client, PEPTIDES["P00974"][1])["result"]["proteins"][0]["mmcif"], format=gemmi.CoorFormat.Mmcif
    )
    for residue in structure[0][0]:
        residue.seqid.num += 100
    page.goto("/annotate")
    contents = gzip.compress(structure.make_pdb_string().encode())
    page.get_by_label("File").set_input_files(
        {"name": "bpti.pdb.gz", "mimeType": "application/gzip", "buffer": contents}
    )
    expect(page.get_by_placeholder("bpti.pdb.gz will be read")).to_be_visible()
    page.get_by_role("button", name="Fold and annotate").click()
    sites = page.get_by_role("region", name="Called sites")
    sites.get_by_role("button", name=re.compile("^C30 disulfide.* at A 130")).click()
    expect(sites).to_contain_text("log-odds")
    page.get_by_label("Paint on chain A").click()
    expect(page.get_by_text("TM-score 1.00")).to_be_visible()
    assert pixels(page)["warm"] > 50


def test_go_from_a_pair_concept_to_an_edge_and_test_it(page, client):
    heaviest = client.get("/api/flow", params={"route": "pair to pair"}).json()["links"][0]["target"]
    page.goto("/circuit")
    page.get_by_label("Route").select_option("pair to pair")
    page.get_by_role("button", name="{track}.{block}:{concept}".format(**heaviest), exact=True).click()
    page.get_by_role("region", name="Heaviest links").get_by_role("button").first.click()
    page.get_by_title("Open the edge to test it").first.click()
    rows = page.get_by_role("region", name="Ablation").locator("tbody tr:not(:has-text('atlas was built'))")
    page.get_by_role("button", name="Test by ablation").click()
    expect(rows.first).to_contain_text(re.compile(r"[+−]\d"))
    page.goto(urlsplit(page.url).path)
    expect(rows.first).to_be_visible()


def test_trace_and_scale_a_feature_and_open_a_variant_from_the_heat_map(page, client):
    job = finished(client, PEPTIDES["P02640"][1])
    feature = next(one["id"] for one in job["result"]["proteins"][0]["features"] if one["tap"] == "pair.4")
    page.goto(f"/submissions/{job['id']}?feature={feature}")
    page.get_by_role("button", name="fire here?").click()
    expect(page.get_by_role("region", name="Causes").get_by_role("link", name="pair.2.").first).to_be_visible()
    page.get_by_role("button", name="Refold").click()
    changed = page.get_by_role("region", name="Changed fold")
    expect(changed).to_contain_text(f"Scaled {feature} by 0")

    page.get_by_role("button", name="Score every substitution").click()
    page.get_by_role("img", name="Substitution scores").click(position={"x": 12 * 5.5, "y": 6})
    expect(page.get_by_role("heading", name="F6A: log-likelihood ratio")).to_be_visible()
    page.reload()
    expect(changed).to_contain_text("F6A")
