"""The home page, its stories, and the evidence."""

import re
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect

from tests.pages.looking import BOX, exported, pixels, serious_violations, words_of


def test_home_opens_on_a_painted_structure_and_a_gallery(page, client):
    opening = client.get("/api/opening").json()["opening"]
    gallery = client.get("/api/gallery").json()
    page.goto("/")
    expect(page.locator(".lead")).to_contain_text(re.compile("protein.*sapling.*not ESMFold's"))
    expect(page.get_by_role("figure")).to_contain_text(opening["feature"]["label"])
    assert pixels(page)["warm"] > 500
    expect(page.locator(".card .backbone")).to_have_count(
        sum(len(gallery[part]) for part in ("calls", "examples", "stories"))
    )
    assert page.locator("canvas").count() == 1
    assert serious_violations(page) == []

    call = gallery["calls"][0]
    page.get_by_role("region", name="Domains and sites").get_by_role("link", name=call["name"]).first.press("Enter")
    expect(page).to_have_url(re.compile(rf"/proteins/{call['protein']['id']}\?finding={call['start']}-{call['end']}"))


def test_the_one_box_tells_words_from_accessions_sequences_and_files(plain_page, client):
    page = plain_page
    held = client.get("/api/gallery").json()["calls"][0]["protein"]["id"]
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    sequence = "MQIFVKTLTGKTITLEVEPSDTIENVKAK"
    for text, address in {
        "zinc finger": r"/search\?q=zinc\+finger",
        held.lower(): f"/proteins/{held}",
        f">mine\n{sequence}": "/submissions/.",
        sequence: "/submissions/.",
    }.items():
        page.goto("/")
        page.get_by_label(BOX).fill(text)
        page.get_by_label(BOX).press("Enter")
        expect(page).to_have_url(re.compile(address))
    assert not any(sequence[:8] in address for address in requested)

    page.goto("/")
    page.get_by_label("File").set_input_files({"name": "mine.fasta", "mimeType": "", "buffer": sequence.encode()})
    expect(page.get_by_label("Sequence", exact=True)).to_have_attribute("placeholder", re.compile("mine.fasta"))


def test_a_refused_sequence_says_why_and_can_be_taken_to_the_form(plain_page):
    page = plain_page
    page.goto("/")
    page.get_by_label(BOX).fill("ACGT" * 20)
    page.get_by_role("button", name="Annotate").click()
    expect(page.get_by_role("alert")).to_contain_text("looks like nucleotides")
    page.get_by_role("link", name="Open it in the full form").click()
    expect(page.get_by_label("Sequence", exact=True)).to_have_value("ACGT" * 20)


def test_the_stories_can_be_walked_from_the_keyboard_and_run_the_model_on_a_click(watched, plain_browser, client):
    stories = client.get("/api/gallery").json()["stories"]
    assert [story["name"] for story in stories] == ["feature", "site", "hairpin", "mutation"]
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    with watched(plain_browser, client, "WebGL", **phone) as page:
        page.goto("/stories/feature")
        shown = page.get_by_role("region", name="This step")
        for step in (step for story in stories for step in story["steps"]):
            expect(shown).to_contain_text(step["text"])
            if step["contacts_by_depth"] or step["variants"]:
                shown.get_by_role("button", name="Run the model").click()
                expect(shown.locator(".notice")).to_contain_text("rung" if step["contacts_by_depth"] else "fold")
                assert (page.evaluate("document.documentElement.scrollWidth"), serious_violations(page)) == (390, [])
            if step["contacts_by_depth"]:
                assert "model sapling" in words_of(exported(page, "SVG", shown))
            page.get_by_role("link", name=re.compile("^Next|Try your own")).press("Enter")
        expect(page).to_have_url(re.compile("/annotate"))


def test_a_study_has_a_verdict_and_our_figure_beside_the_papers_which_downloads(watched, plain_browser, client):
    studies = client.get("/api/studies").json()["items"]
    rows = next(study["rows"] for study in studies if study["name"] == "distance")
    with watched(plain_browser, client, color_scheme="dark") as page:
        page.goto("/evidence?study=representations")
        expect(page.get_by_role("region", name="One recycle against three")).to_contain_text(
            "sapling folds in one pass"
        )
        links = page.get_by_role("navigation", name="Studies").get_by_role("link")
        expect(links).to_contain_text([study["verdict"] for study in studies], ignore_case=True)
        links.filter(has_text="Where is distance held?").click()
        expect(page.get_by_role("article")).to_contain_text("Tracking and Validating Folding Mechanisms")

        figure = page.get_by_role("region", name="Cα distance")
        expect(figure.get_by_role("row").first).to_contain_text(re.compile("sapling, here.*ESMFold, in the paper"))
        expect(figure.get_by_role("row", name=re.compile("^pair.4 code"))).to_contain_text("0.64 at block 24")
        expect(figure.locator("tbody tr")).to_have_count(len(rows))
        for shown, row in zip(figure.locator("tbody tr").all(), rows, strict=True):
            expect(shown).to_contain_text(f"{abs(row['value']):.3f}")
            expect(shown.locator(".paper")).to_have_count(1 if row["paper"] else 0)
        places = [dot.bounding_box()["x"] for dot in figure.locator("tbody .ours circle").all()]
        assert np.corrcoef(places, [row["value"] for row in rows])[0, 1] > 0.9999
        assert serious_violations(page) == []
        file = exported(page, "SVG", figure)

    words = words_of(file)
    assert [one for one in ("R²", "sapling, measured by foldlens", "ESMFold, as reported in") if one not in words] == []
    svg = ElementTree.fromstring(file)
    assert len(svg.findall(".//{*}circle")) == len(rows) + 1
    # Dark text, though the page was dark.
    assert all(int(re.search(r"\d+", text.get("fill"))[0]) < 128 for text in svg.findall(".//{*}text"))
