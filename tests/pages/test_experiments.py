"""Work that needs the model: it stays in view, it can be stopped and run again, and two proteins can be compared."""

import json
import re
import shutil
import threading
from contextlib import contextmanager
from xml.etree import ElementTree

import gemmi
import pytest
from playwright.sync_api import expect
from safetensors.torch import load_file, save_file

from tests.commands import finished, serving
from tests.hub import COMMIT
from tests.pages.looking import serious_violations
from tests.servers import Reply

TRP_CAGE = "NLYIQWLKDGGPSSGRPPPS"
HAIRPIN = "GEWTYDDATKTFTVTE"


@pytest.fixture
def page(watched, plain_browser, client):
    """Some of these tests are refused, and one loses its server, on purpose."""
    with watched(plain_browser, client, "Failed to load resource|WebGL") as page:
        yield page


@contextmanager
def busy_worker(client, server):
    """Within the block every job waits, since the worker is held up by a look-up."""
    asked = threading.Event()
    answer = threading.Event()
    server.routes["/download/1ABC.cif"] = lambda _: (asked.set(), answer.wait(), Reply(status=404))[-1]
    client.post("/api/submissions", json={"input": "1ABC"})
    try:
        assert asked.wait(120)
        yield
    finally:
        answer.set()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def card(page, title):
    return page.get_by_role("article", name=title, exact=True)


def fold_variant(page, text):
    page.get_by_label("Variant", exact=True).fill(text)
    press(page, "Compare its fold")


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value


def words_of_figure(page, figure):
    file = downloaded(page, figure.get_by_role("button", name="Download SVG"))
    return set(ElementTree.parse(file.path()).getroot().itertext())


def renumbered(mmcif, by):
    structure = gemmi.read_structure_string(mmcif, format=gemmi.CoorFormat.Mmcif)
    for residue in structure[0][0]:
        residue.seqid.num += by
    return structure.make_pdb_string()


def test_experiments_outlast_leaving_reloading_and_changing_protein(page, client, server):
    job = finished(client, f">cage\n{TRP_CAGE}\n>hairpin\n{HAIRPIN}")["id"]
    page.goto(f"/submissions/{job}")
    with busy_worker(client, server):
        fold_variant(page, "W6A")
        expect(card(page, "W6A").get_by_role("progressbar")).to_be_visible()
        expect(page).to_have_url(re.compile("variants="))
        first = page.url
        with page.expect_response(lambda reply: reply.request.method == "POST") as repeat:
            press(page, "Compare its fold")
        assert repeat.value.json()["id"] in first
        card(page, "W6A").get_by_role("button", name="Cancel").click()
        press(page, "Score every substitution")
        expect(card(page, "Every substitution").get_by_role("progressbar")).to_be_visible()

        fold_variant(page, "A1G")
        expect(page.get_by_role("alert")).to_contain_text("position 1 is N")
        page.get_by_role("combobox", name="Protein", exact=True).select_option("hairpin")
        expect(page.get_by_role("heading", level=1)).to_have_text("hairpin")
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.get_by_role("article")).to_have_count(0)
        expect(page.get_by_role("navigation", name="Your experiments")).to_contain_text("cage: Every substitution")

        page.goto(f"/submissions/{job}")
        expect(page.get_by_role("article")).to_have_count(2)
        card(page, "W6A").get_by_role("button", name="Run again").click()
    expect(card(page, "W6A")).to_contain_text("Marked: A6")

    landscape = card(page, "Every substitution").get_by_role("group", name="Every substitution of cage")
    cells = page.get_by_role("img", name="Substitution scores")
    page.mouse.move(0, 0)
    landscape.press("ArrowRight")
    landscape.press("ArrowRight")
    cells.hover(position={"x": 100, "y": 50})
    page.mouse.move(0, 0)
    landscape.press("ArrowRight")
    landscape.press("Enter")
    expect(card(page, "Y3A")).to_contain_text("Marked: A3")
    cells.scroll_into_view_if_needed()
    for name, at in (("Y3A", 2), ("W6A", 5)):
        whole = cells.bounding_box()
        mark = page.get_by_role("img", name=f"Chosen: {name}").bounding_box()
        assert int((mark["x"] + mark["width"] / 2 - whole["x"]) / whole["width"] * len(TRP_CAGE)) == at
    boxes = page.locator("article.variants").evaluate_all("cards => cards.map((card) => card.offsetTop)")
    assert len(boxes) == 2
    assert boxes[0] == boxes[1], "they stand side by side"
    assert {"Log-likelihood ratio", "Wild type"} <= words_of_figure(page, card(page, "Every substitution"))
    assert serious_violations(page) == []

    newest = page.url
    press(page, "Close Y3A")
    page.reload()
    expect(page.get_by_role("article")).to_have_count(2)
    expect(card(page, "Y3A")).to_have_count(0)
    page.evaluate("localStorage.clear()")
    page.goto(newest)
    expect(card(page, "Y3A")).to_contain_text("finds Y3A")


def test_an_atlas_protein_keeps_explanations_that_name_their_sites(page, client):
    protein = min(client.get("/api/proteins", params={"limit": 1000}).json()["items"], key=lambda one: one["length"])
    ranked = finished(client, client.get(f"/api/proteins/{protein['id']}").json()["sequence"])["result"]["proteins"][0]
    feature = next(one for one in ranked["features"] if one["tap"] == "single.2")
    at = feature["activations"]["i"][0]
    site = f"{ranked['sequence'][at - 1]}{at}"
    page.goto(f"/proteins/{protein['id']}?feature={feature['id']}&at={at}")
    press(page, f"Why at {site}?")
    expect(page).to_have_url(re.compile("explanations="))
    shared = page.url
    press(page, f"Why does {feature['id']} fire here?")
    press(page, "Refold")
    expect(page.get_by_role("navigation", name="Your experiments").get_by_role("link")).to_have_count(3)
    expect(page.get_by_role("article")).to_have_count(3)

    page.goto("/submissions")
    page.get_by_role("link", name=f"{protein['id']}: Scaled {feature['id']} by 0").click()
    expect(card(page, f"Why {feature['id']} fires at {site}")).to_contain_text("Summed over 1 site of")
    expect(card(page, f"Why {feature['id']} fires, over the whole protein")).to_contain_text("Summed over")
    expect(card(page, f"Scaled {feature['id']} by 0")).to_contain_text("TM-score")

    page.evaluate("localStorage.clear()")
    page.goto(shared)
    expect(card(page, f"Why {feature['id']} fires at {site}")).to_contain_text("Summed over 1 site of")


def test_an_uploaded_structure_keeps_its_name_and_its_author_numbers(page, client, tmp_path):
    atoms = finished(client, TRP_CAGE)["result"]["proteins"][0]["mmcif"]
    path = tmp_path / "1L2Y.pdb"
    path.write_text(renumbered(atoms, 300))
    page.goto("/annotate")
    page.get_by_label("File", exact=True).set_input_files(path)
    expect(page.get_by_placeholder("1L2Y.pdb will be read")).to_be_visible()
    press(page, "Fold and annotate")
    assert downloaded(page, page.get_by_role("link", name="mmCIF")).suggested_filename == "1L2Y_A.cif"
    alone = json.loads(downloaded(page, page.get_by_role("link", name="JSON")).path().read_text())
    assert [protein["id"] for protein in alone["proteins"]] == ["1L2Y_A"]
    fold_variant(page, "W306A")
    card(page, "W6A (author's W306A)").get_by_role("link", name="beside the wild type").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("W6A in")


def test_a_variant_is_compared_patched_and_steered(page, client):
    job = finished(client, f">cage\n{TRP_CAGE}")["id"]
    page.goto(f"/compare?submission={job}&a=cage&variant=W6P")
    page.wait_for_url(re.compile("comparisons="))
    found = client.get(f"/api/comparisons/{re.search('comparisons=([0-9a-f]+)', page.url)[1]}?wait=30").json()["result"]
    expect(page.get_by_role("region", name="What changed")).to_contain_text(
        f"W6P loses {len(found['contacts_lost'])} contact"
    )
    wild = page.get_by_role("region", name="The wild type", exact=True)
    variant = page.get_by_role("region", name="W6P", exact=True)
    button = wild.get_by_role("button", name="SVG of the tracks").bounding_box()
    assert button["x"] + button["width"] <= wild.get_by_role("slider").bounding_box()["x"]
    wild.get_by_role("slider").press("PageDown")
    expect(variant.locator(".legend output")).to_contain_text("G11")

    lost = next(one for one in found["tracks"]["single"]["lost"] if one["label"] != "unexplained")
    page.get_by_role("region", name="What differs").get_by_role("button", name=lost["id"]).first.click()
    for side in (wild, variant):
        expect(side.locator(".legend")).to_contain_text("Activation")
    press(page, "Plot the dose-response")
    doses = page.get_by_role("article", name=lost["id"])
    assert {"TM-score", "Contacts", f"Scale factor of {lost['id']}"} <= words_of_figure(page, doses)

    press(page, "Sweep by block")
    figures = card(page, "Sweep by block").get_by_role("figure")
    assert {"Block", "Recovery (%)", "Pair states"} <= words_of_figure(page, figures.first)
    assert {"Residues patched", "Recovery (%)", "6–10"} <= words_of_figure(page, figures.last)
    # The whole of the last block's pair states is the variant's own contact map.
    figures.last.locator("g:has(> .cell)").filter(has_text="pair states").last.locator(".cell").first.click()
    expect(page.get_by_role("article", name="Patched 1–20")).to_contain_text(re.compile("recovers (100|>99)%"))
    assert serious_violations(page) == []

    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"/compare?submission={job}&a=cage&variant=W6P")
    expect(page.get_by_role("article").get_by_role("figure")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_pasted_protein_is_compared_with_one_of_the_atlass_and_never_enters_an_address(page, client):
    protein = min(client.get("/api/proteins", params={"limit": 1000}).json()["items"], key=lambda one: one["length"])
    shortened = client.get(f"/api/proteins/{protein['id']}").json()["sequence"][2:]
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto("/compare")
    page.get_by_role("textbox", name="First protein").fill(protein["id"].lower())
    page.get_by_role("list", name="Matches for the first").get_by_role("button", name=protein["id"]).click()
    page.get_by_role("textbox", name="Second protein", exact=True).fill("ACGT" * 10)
    press(page, "Fold and compare")
    expect(page.get_by_role("alert")).to_contain_text('tick "It is a protein"')
    expect(page.get_by_role("checkbox", name="It is a protein")).to_be_visible()
    assert serious_violations(page) == []

    page.get_by_role("textbox", name="Second protein", exact=True).fill(f">short\n{shortened}")
    press(page, "Fold and compare")
    expect(page.get_by_role("region", name="What changed")).to_contain_text(
        f"{len(shortened)} residues aligned, 100% identical"
    )
    assert not any(shortened[:8] in address for address in [*addresses, page.url])
    press(page, "Delete this comparison")
    expect(page.get_by_role("alert")).to_contain_text("no longer on the server")


def test_an_accession_is_looked_up_and_a_wrong_one_comes_back_to_the_form(page, server):
    entry = {"primaryAccession": "A0A000TST1", "sequence": {"value": HAIRPIN}}
    server.routes["/uniprotkb/A0A000TST1.json"] = Reply(json.dumps(entry))
    page.goto("/annotate")
    box = page.get_by_role("textbox", name="Sequence")
    box.fill("A0A000TST2")
    press(page, "Fold and annotate")
    expect(page.get_by_role("alert")).to_contain_text("no entry")
    page.reload()
    press(page, "Change it and submit again")
    expect(box).to_have_value("A0A000TST2")
    box.fill("A0A000TST1")
    press(page, "Fold and annotate")
    expect(page.get_by_role("main")).to_contain_text(f"{len(HAIRPIN)} residues")


def test_a_long_name_leaves_delete_on_a_phones_screen_and_an_outage_passes(page, client, server):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("/annotate")
    page.get_by_role("textbox", name="Sequence").fill(f">{'W' * 60}\n{HAIRPIN}")
    page.route("**/api/**", lambda route: route.abort())
    press(page, "Fold and annotate")
    expect(page.get_by_role("alert")).to_contain_text("The server is not answering")
    page.unroute("**/api/**")
    expect(page.get_by_role("alert")).to_have_count(0)

    with busy_worker(client, server):
        press(page, "Fold and annotate")
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Run again")).to_be_visible()
    page.goto("/submissions")
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    delete = page.get_by_role("button", name="Delete").bounding_box()
    assert delete["x"] + delete["width"] <= 390

    page.route("**/api/**", lambda route: route.abort())
    page.goto("/proteins")
    expect(page.get_by_role("alert").first).to_contain_text("The server is not answering")
    page.unroute("**/api/**")
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_role("banner")).to_contain_text("sapling")


def test_the_first_fold_shows_the_models_download(
    watched, plain_browser, small_atlas, esmfold_folder, hub, server, tmp_path, monkeypatch
):
    # A download under a megabyte shows no progress, so the small model's file is padded.
    model = shutil.copytree(esmfold_folder, tmp_path / "model")
    padding = {"format": "pt", "padding": " " * 2_000_000}
    save_file(load_file(esmfold_folder / "model.safetensors"), model / "model.safetensors", padding)
    for name, value in hub("model", "lab/fold", model).items():
        monkeypatch.setenv(name, value)
    atlas = shutil.copytree(small_atlas.folder, tmp_path / "atlas")
    manifest = json.loads((atlas / "manifest.json").read_text())
    manifest["provenance"]["model"] |= {"name": "lab/fold", "source": "lab/fold", "revision": COMMIT}
    (atlas / "manifest.json").write_text(json.dumps(manifest))

    seen = threading.Event()
    address = f"/lab/fold/resolve/{COMMIT}/model.safetensors"
    weights = server.routes[address]

    def held_back():
        seen.wait(120)
        yield weights.body

    server.routes[address] = lambda _: weights._replace(body=held_back())
    with serving("--atlas", atlas) as (_, client), watched(plain_browser, client, "WebGL") as page:
        page.goto("/annotate")
        page.get_by_role("textbox", name="Sequence").fill(f">hairpin\n{HAIRPIN}")
        press(page, "Fold and annotate")
        expect(page.get_by_role("main")).to_contain_text(
            f"Downloading the model, once ({len(weights.body) / 1e6:.0f} MB)"
        )
        assert serious_violations(page) == []
        seen.set()
        expect(page.get_by_role("main")).to_contain_text("folded by lab/fold")
