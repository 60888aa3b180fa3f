"""The home page, its stories, and the evidence."""

import re
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.pages.looking import pixels, serious_violations

BOX = "Search, or paste a sequence"


def downloaded_svg(page, within):
    with page.expect_download() as download:
        within.get_by_role("button", name="Download SVG").click()
    return ElementTree.fromstring(download.value.path().read_text(encoding="utf-8"))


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


def test_the_one_box_tells_words_from_accessions_sequences_and_files(watched, launch, client):
    held = client.get("/api/gallery").json()["calls"][0]["protein"]["id"]
    with watched(launch("--disable-3d-apis"), client, "WebGL") as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        sequence = "MQIFVKTLTGKTITLEVEPSDTIENVKAK"
        for text, address in {
            "zinc finger": r"/search\?q=zinc\+finger",
            held.lower(): f"/proteins/{held}",
            f">mine\n{sequence}": "/submissions/.",
        }.items():
            page.goto("/")
            page.get_by_label(BOX).fill(text)
            page.get_by_label(BOX).press("Enter")
            expect(page).to_have_url(re.compile(address))
        assert not any(sequence in address for address in requested)

        page.goto("/")
        page.get_by_label("File").set_input_files({"name": "mine.fasta", "mimeType": "", "buffer": sequence.encode()})
        expect(page.get_by_label("Sequence", exact=True)).to_have_attribute("placeholder", re.compile("mine.fasta"))


def test_a_refused_sequence_says_why_and_can_be_taken_to_the_form(page):
    page.goto("/")
    page.get_by_label(BOX).fill("ACGT" * 20)
    page.get_by_role("button", name="Annotate").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("nucleotide|DNA"))
    page.get_by_role("link", name="Open it in the full form").click()
    expect(page.get_by_label("Sequence", exact=True)).to_have_value("ACGT" * 20)


def test_the_stories_can_be_walked_from_the_keyboard_and_run_the_model_on_a_click(watched, launch, client):
    stories = client.get("/api/gallery").json()["stories"]
    assert [story["name"] for story in stories] == ["feature", "site", "hairpin", "mutation"]
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    with watched(launch("--disable-3d-apis"), client, "WebGL", **phone) as page:
        page.goto("/stories/feature")
        shown = page.get_by_role("region", name="This step")
        for step in (step for story in stories for step in story["steps"]):
            expect(shown).to_contain_text(step["text"])
            if step["contacts_by_depth"] or step["variants"]:
                shown.get_by_role("button", name="Run the model").click()
                expect(shown.locator(".notice")).to_contain_text("rung" if step["contacts_by_depth"] else "fold")
                assert (page.evaluate("document.documentElement.scrollWidth"), serious_violations(page)) == (390, [])
            if step["contacts_by_depth"]:
                assert "model sapling" in "".join(downloaded_svg(page, shown).itertext())
            page.get_by_role("link", name=re.compile("^Next|Try your own")).press("Enter")
        expect(page).to_have_url(re.compile("/annotate"))


def test_a_study_has_a_verdict_and_its_figure_downloads_with_a_legend(watched, browser, client):
    studies = client.get("/api/studies").json()["items"]
    with watched(browser, client, color_scheme="dark") as page:
        page.goto("/evidence?study=distance")
        links = page.get_by_role("navigation", name="Studies").get_by_role("link")
        expect(links).to_contain_text([study["verdict"] for study in studies], ignore_case=True)
        expect(page.get_by_role("article")).to_contain_text("Tracking and Validating Folding Mechanisms")
        expect(page.get_by_role("row", name=re.compile("^pair.4 code"))).to_contain_text("0.64 at block 24")
        assert serious_violations(page) == []

        svg = downloaded_svg(page, page.get_by_role("region", name="Cα distance"))
    words = " ".join(svg.itertext())
    assert [one for one in ("R²", "sapling, measured by foldlens", "ESMFold, as reported in") if one not in words] == []
    rows = next(study["rows"] for study in studies if study["name"] == "distance")
    assert len(svg.findall(".//{*}circle")) == len(rows) + 1
    # Dark text, though the page was dark.
    assert all(int(re.search(r"\d+", text.get("fill"))[0]) < 128 for text in svg.findall(".//{*}text"))
