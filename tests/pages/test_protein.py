"""A protein's page. A submission's findings are planted in a real result, so the atlas's own calls do not matter."""

import gzip
import re
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import gemmi
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from foldlens.atlas.records import Alignment, Neighbour, TransferredSite
from foldlens.proteins.records import Recorded
from foldlens.sites.records import Contribution, Region, Site
from tests.commands import finished
from tests.pages.looking import AXE, colours, pixels, serious_violations

MOLSTAR = AXE.parents[1] / "molstar/build/viewer"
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
BOND = called("disulfide", 7, partner=12, partner_score=0.47, partner_source="fold")


def plant(page, job, planted, query=""):
    """Open a submission with some of its result's fields replaced."""
    job["result"]["proteins"][0] |= {field: [one.model_dump() for one in records] for field, records in planted.items()}
    page.route(f"**/api/submissions/{job['id']}", lambda route: route.fulfill(json=job))
    page.goto(f"/submissions/{job['id']}{query}")


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def address(link):
    """A link's path and its query."""
    parts = urlsplit(link.get_attribute("href"))
    return parts.path, dict(parse_qsl(parts.query))


def downloaded(page, button):
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name=button).click(timeout=120_000)
    return download.value.path()


def words(svg):
    return " ".join(ElementTree.parse(svg).getroot().itertext())


@pytest.fixture(scope="module")
def stored(client):
    """A short protein of the atlas that has a predicted region, and its findings."""
    for entry in client.get("/api/proteins", params={"limit": 1000}).json()["items"]:
        if 80 < entry["length"] < 150:
            findings = client.get(f"/api/proteins/{entry['id']}/findings").json()["findings"]
            protein = client.get(f"/api/proteins/{entry['id']}").json()
            is_folded = any(j - i > 10 for i, j in zip(protein["contacts"]["i"], protein["contacts"]["j"], strict=True))
            if findings["regions"] and findings["notable"] and is_folded:
                return protein | findings
    pytest.fail("No short protein of the atlas has a region.")


def test_an_atlas_protein_opens_on_its_findings_and_answers_each_click_in_view_with_no_model(page, client, stored):
    writes = []
    page.on("request", lambda request: request.method != "GET" and writes.append(request.url))
    found = stored["regions"][0]
    page.goto(f"/proteins/{stored['id']}")
    expect(page.locator(".summary")).to_contain_text(found["name"])
    expect(page.locator(".legend")).to_contain_text(f"{found['name']} (predicted)")
    expect(page.locator(".strips").get_by_text(found["name"]).first).to_be_in_viewport()
    assert pixels(page)["blue"] > 1000
    boxes = [page.locator(part).bounding_box() for part in (".structure", ".map", ".tracks")]
    areas = [box["width"] * box["height"] for box in boxes]
    assert areas[0] == max(areas)

    page.goto(f"/proteins/{stored['id']}?finding={found['start']}-{found['end']}")
    expect(region(page, "Regions").get_by_role("button").first).to_have_attribute("aria-pressed", "true")
    expect(region(page, "Chosen finding").get_by_role("link", name=found["features"][0]["id"])).to_be_in_viewport()
    region(page, "Chosen finding").get_by_role("button", name="Close").press("Escape")
    expect(region(page, "Chosen finding")).to_have_count(0)

    region(page, "Notable features").get_by_role("button").first.click()
    why = region(page, "Chosen feature").get_by_role("link", name="Why?")
    expect(why).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
    feature = next(one for one in stored["notable"] if f"feature={one['id']}" in page.url)
    peak = feature["activations"]["i"][0]
    assert address(why) == ("/why", {"protein": stored["id"], "feature": feature["id"], "at": str(peak)})

    tracks = page.get_by_role("slider", name="Position").bounding_box()
    page.mouse.click(tracks["x"] + tracks["width"] * (peak - 0.5) / len(stored["sequence"]), tracks["y"] + 8)
    at = region(page, "At the site")
    expect(at.get_by_role("heading")).to_have_text(f"At {stored['sequence'][peak - 1]}{peak}")
    expect(at.get_by_role("heading")).to_be_in_viewport(ratio=1)
    expect(at).to_contain_text(feature["id"])

    contacts = zip(*(stored["contacts"][key] for key in ("i", "j", "values")), strict=True)
    i, j, _ = next(contact for contact in contacts if contact[1] - contact[0] > 10)
    pair_map = page.get_by_role("img", name="Pair map").bounding_box()
    cell = pair_map["width"] / len(stored["sequence"])
    page.mouse.click(pair_map["x"] + cell * (j - 0.5), pair_map["y"] + cell * (i - 0.5))
    expect(at.get_by_role("link", name="Why?")).to_be_in_viewport(ratio=1)
    # A pointer's place is rounded to a pixel, which is about one residue.
    contact = address(at.get_by_role("link", name="Why?"))[1]["contact"]
    assert [int(end) for end in contact.split("-")] == pytest.approx([i, j], abs=1)
    assert page.evaluate("scrollY") == 0
    assert serious_violations(page) == []

    features = client.get(f"/api/proteins/{stored['id']}/features").json()
    ranked = region(page, "Ranked features")
    expect(ranked.get_by_role("heading")).to_contain_text(f"the {features['total']} that")
    names = sorted({one["track"] for one in features["items"]})
    expect(ranked.get_by_label("Track").get_by_role("option")).to_have_text(names)
    assert writes == []


def test_each_figure_carries_its_legend_and_its_model(page, stored):
    found = stored["regions"][0]
    page.emulate_media(color_scheme="dark")
    page.goto(f"/proteins/{stored['id']}")
    on_screen = pixels(page)
    tracks = words(downloaded(page, "SVG of the tracks"))
    pair_map = words(downloaded(page, "SVG of the pair map"))
    for text in (f"{found['name']} (predicted)", "Position", "The fold's confidence", "Model: sapling"):
        assert text in tracks
    for text in ("Position i", "Chance of contact", "Model: sapling"):
        assert text in pair_map

    picture = np.array(Image.open(downloaded(page, "Download PNG")).convert("RGB"), int)
    box = page.locator(".structure").bounding_box()
    below = round(48 + 2400 * box["height"] / box["width"])
    coloured = picture[..., 2] - picture[..., 0] > 50
    assert picture.shape[1] > 2400
    assert picture[60, 60].tolist() == [255, 255, 255]
    assert coloured[:below].sum() > 8 * on_screen["blue"]
    assert coloured[below:].sum() >= 40 * 40, "the legend's swatch"
    assert (picture[-110:].max(-1) < 80).sum() > 1000, "the caption"
    assert pixels(page) == pytest.approx(on_screen, rel=0.02)

    page.get_by_role("img", name="Structure of").press("ArrowLeft")
    assert pixels(page) != pytest.approx(on_screen, rel=0.002)

    # The viewer is taken down with no error, which would fail the test.
    page.get_by_role("link", name="Submissions").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Submissions")


def test_molstars_own_viewer_draws_the_scene_that_is_downloaded(page, browser, client, stored):
    page.goto(f"/proteins/{stored['id']}")
    scene = client.get(page.get_by_role("link", name="MolViewSpec").get_attribute("href")).text
    with browser.new_page(viewport={"width": 480, "height": 360}) as viewer:
        viewer.set_content('<div id="viewer"></div>')
        viewer.add_style_tag(path=MOLSTAR / "molstar.css")
        viewer.add_script_tag(path=MOLSTAR / "molstar.js")
        residues = viewer.evaluate(
            """async (scene) => {
                const options = { layoutShowControls: false, extensions: ["mvs"], volumeStreamingDisabled: true };
                const viewer = await molstar.Viewer.create("viewer", options);
                const { canvas3d, managers } = viewer.plugin;
                // One plain frame is enough, and is all that software WebGL can draw quickly.
                viewer.plugin.animationLoop.stop();
                await viewer.loadMvsData(scene, "mvsj");
                canvas3d.setProps({
                    camera: { helper: { axes: { name: "off", params: {} } } },
                    postprocessing: { enabled: false },
                    multiSample: { mode: "off" },
                });
                canvas3d.requestCameraReset({ durationMs: 0 });
                canvas3d.tick(performance.now(), { isSynchronous: true });
                return managers.structure.hierarchy.current.structures[0].cell.obj.data.polymerResidueCount;
            }""",
            scene,
        )
        assert residues == len(stored["sequence"])
        assert colours(viewer.locator("canvas").first)["blue"] > 300, "the first region's colour"


def test_an_atlas_that_has_not_stored_findings_offers_to_annotate(plain_page, client, stored):
    page = plain_page
    path = f"/api/proteins/{stored['id']}/findings"
    reply = client.get(path).json() | {"findings": None}
    page.route(f"**{path}", lambda route: route.fulfill(json=reply))
    page.route("**/api/submissions", lambda route: route.fulfill(status=422, json={"detail": "Not folded."}))
    page.goto(f"/proteins/{stored['id']}")
    with page.expect_request("**/api/submissions") as request:
        page.get_by_role("button", name="Annotate it").click()
    assert request.value.post_data_json["input"].endswith(f"\n{stored['sequence']}")
    expect(page.get_by_role("main")).not_to_contain_text("is predicted")
    expect(page.get_by_role("link", name="GFF3")).to_have_count(0)


def test_a_submissions_findings_lead_the_page_and_each_shows_its_reasons_and_its_origin(page, client):
    job = finished(client, FINGER)
    protein = job["result"]["proteins"][0]
    plant(page, job, PLANTED)
    regions = region(page, "Regions")
    sites = region(page, "Sites")
    relatives = region(page, "Similar proteins")
    answer = region(page, "Chosen finding")
    legend = page.locator(".legend")
    expect(page.locator(".summary")).to_have_text(
        "The model's features predict one C2H2 (5–29) and one zinc site (C7 C12 H25 H29). "
        "Also on record: one modified residue. Nearest relative here: A relative (75% identical where they align)."
    )
    expect(regions.locator("tbody td")).to_have_text(["C2H2: 5–29", "predicted", "0.95"])
    expect(sites.get_by_role("button")).to_have_text(["Zinc: C7 C12 H25 H29", "Modified residue: S17"])
    expect(sites.locator(".tag")).to_have_text(["predicted", "known"])
    expect(relatives.locator(".tag")).to_have_text(["transferred"])
    expect(page.locator(".names .tag")).to_have_text(["predicted", "predicted", "known", "transferred"])
    expect(legend).to_contain_text(re.compile(r"C2H2 \(predicted\).*Modified residue \(known\)"))
    opened = pixels(page)
    assert opened["blue"] > 1000
    assert opened["warm"] > 100

    regions.get_by_role("button").press("Enter")
    expect(answer).to_contain_text(re.compile(r"PF00096.*<b>planted</b> lm.30.1\+2.5Remainder.*\+4"))
    sites.get_by_role("button", name="Zinc").press("Enter")
    expect(answer.get_by_text("−0.5").first).to_be_in_viewport()
    expect(page.locator(".residue-labels span")).to_have_text(["C7", "C12", "H25", "H29"])
    asked = {"submission": job["id"], "protein": protein["id"], "site": "7", "type": "metal_binding"}
    assert address(answer.get_by_role("link", name="Why?")) == ("/why", asked)
    compared = {"submission": job["id"], "a": protein["id"], "b": "P01112"}
    assert address(relatives.get_by_role("link", name="Compare")) == ("/compare", compared)
    chosen = pixels(page)
    assert chosen["blue"] == 0
    assert chosen["warm"] > 100

    reasons = [
        f"{one['type'].replace('_', ' ')}: {one['reason']}" for one in job["result"]["detectors"] if not one["called"]
    ]
    page.get_by_text("What was looked for").press("Enter")
    expect(page.get_by_role("list", name="Not looked for").get_by_role("listitem")).to_have_text(reasons)
    relatives.locator("summary", has_text="Identity 75%").press("Enter")
    expect(relatives.get_by_text("105 YAC--ESC")).to_be_visible()
    assert serious_violations(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_js_property("scrollWidth", 390)
    assert serious_violations(page) == []

    relatives.get_by_role("button", name="Active site: S11").press("Enter")
    expect(legend).to_contain_text("Active site (transferred)")
    expect(answer).to_be_in_viewport(ratio=1)
    ranked = region(page, "Ranked features")
    ranked.get_by_label("Track").select_option("lm")
    ranked.get_by_role("button", name=re.compile(r"^lm\.")).first.press("Enter")
    expect(legend).to_contain_text("Activation")
    page.get_by_label("Colour by").select_option("confidence")
    expect(legend).to_contain_text("The fold's confidence")

    plant(page, job, {field: [] for field in PLANTED} | {"similar": [Neighbour(id="P01112", name="", similarity=0.8)]})
    expect(page.locator(".summary")).to_contain_text("No domain or site is predicted")
    expect(legend).to_contain_text("The fold's confidence")
    expect(relatives.locator(".entry p")).to_have_text("Similarity 0.80")
    expect(page.get_by_label("Colour by")).to_have_count(0)


def test_a_dropped_structure_has_its_author_numbers_on_the_rulers_and_a_bond_its_partner(page, client):
    """The structure is the model's own fold, renumbered from 101 and with 110A and 110B."""
    mmcif = finished(client, FINGER)["result"]["proteins"][0]["mmcif"]
    structure = gemmi.read_structure_string(mmcif, format=gemmi.CoorFormat.Mmcif)
    for position, residue in enumerate(structure[0][0], 1):
        inserted = min(2, max(0, position - 10))
        residue.seqid = gemmi.SeqId(100 + position - inserted, " AB"[inserted] if position <= 12 else " ")
    page.goto("/annotate")
    dropped = page.evaluate_handle(
        """(bytes) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "finger.pdb.gz"));
            return data;
        }""",
        list(gzip.compress(structure.make_pdb_string().encode())),
    )
    page.get_by_role("textbox", name="Sequence").dispatch_event("drop", {"dataTransfer": dropped})
    page.get_by_role("button", name="Fold and annotate").click()
    expect(page.get_by_text("TM-score 1.00")).to_be_visible()
    tracks = page.get_by_role("slider", name="Position").bounding_box()
    tick = page.locator(".strips").get_by_text("120", exact=True).bounding_box()
    assert len(FINGER) * (tick["x"] + tick["width"] - tracks["x"]) / tracks["width"] == pytest.approx(21.5, abs=0.2)
    expect(page.locator(".map")).to_contain_text(re.compile("120.*Author's number, chain A"))
    assert "Author's number, chain A" in words(downloaded(page, "SVG of the tracks"))
    page.get_by_label("Position", exact=True).fill("110b")
    page.get_by_label("by author's number").check()
    page.get_by_role("button", name="Show", exact=True).click()
    expect(region(page, "At the site")).to_contain_text(re.compile(r"At C12 \(author's A 110B\).*lm\.\d+\.\d+"))

    job = client.get(f"/api{urlsplit(page.url).path}").json()
    given = job["result"]["proteins"][0]["structure"]["ca"]
    given[11] = [given[6][0] + 14, *given[6][1:]]
    page.set_viewport_size({"width": 390, "height": 800})
    plant(page, job, {"regions": [], "sites": [BOND]}, "?finding=7-12&on=given")
    bond = region(page, "Sites").get_by_role("button", name="Disulfide: C7–C12 author's A 107, A 110B")
    expect(bond).to_have_attribute("title", "Disulfide: C7–C12 (predicted, probability 0.47)")
    assert bond.evaluate("(button) => button.scrollWidth <= button.clientWidth")
    expect(region(page, "Chosen finding")).to_contain_text(re.compile("14.0 Å apart.*C7 probability 0.90"))
    assert pixels(page)["warm"] > 50
