"""The pages on a phone, in the dark and without WebGL."""

from playwright.sync_api import expect

from tests.pages.looking import serious_violations


def test_every_page_fits_a_dark_phone_and_works_without_webgl(watched, plain_browser, client):
    edge = client.get("/api/highlights").json()["edges"][1]
    source = edge["source"]
    target = edge["target"]
    protein = client.get(f"/api/features/{target}").json()["examples"][0]["protein"]
    pages = {
        "/": "Guided stories",
        "/search?q=kinase": "in this atlas of sapling",
        "/features?map=on": "t-SNE",
        f"/features/{target}": "The 3D view cannot be drawn",
        "/proteins": "1 to 50",
        f"/proteins/{protein}?feature={target}": "The 3D view cannot be drawn",
        "/circuit": "Heaviest links",
        f"/graph?nodes={source},{target}&chosen={target}": "2 features and 1 edge",
        f"/edges/{source}/{target}": "The 3D view cannot be drawn",
        "/evidence?study=detection": "Beside the baselines",
        "/annotate": "Fold and annotate",
        "/compare": "First protein",
        "/submissions": "None yet",
    }
    phone = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}
    with watched(plain_browser, client, "WebGL", **phone) as page:
        for path, words in pages.items():
            page.goto(path)
            expect(page.get_by_role("main")).to_contain_text(words)
            width = page.evaluate("document.documentElement.scrollWidth")
            assert (path, width, serious_violations(page)) == (path, 375, [])
