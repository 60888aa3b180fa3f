"""The pages send what was meant, and send it once."""

import base64
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.commands import finished
from tests.pages.looking import BOX
from tests.samples import PEPTIDES

VILLIN = PEPTIDES["P02640"][1]


@pytest.fixture
def page(plain_page):
    return plain_page


def writes_of(page):
    """A list that gains each request that changes something."""
    sent = []
    page.on("request", lambda request: request.method != "GET" and sent.append(request))
    return sent


def refuse_submissions(page):
    """For tests of what is sent, which need no fold and no outside service."""
    page.route("**/api/submissions", lambda route: route.fulfill(status=422, json={"detail": "Not folded."}))


def slow_double_click(page, target, **place):
    """The second click comes after the server has answered the first, as it often does on one machine."""
    target.hover(**place)
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        page.mouse.down()
        page.mouse.up()
    page.wait_for_timeout(300)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


@pytest.mark.parametrize("word", ["Ras", "insulin", "lysozyme"])
def test_a_name_offers_its_protein_and_is_folded_only_on_request(page, client, word):
    best = client.get("/api/proteins", params={"q": word}).json()["items"][0]
    assert word.lower() in best["name"].lower()
    sent = writes_of(page)
    refuse_submissions(page)
    page.goto("/")
    page.get_by_label(BOX).fill(word)
    page.get_by_label(BOX).press("Enter")
    expect(page.get_by_role("region").first).to_have_accessible_name("Proteins found")
    expect(page.get_by_role("region").first.get_by_role("row").nth(1)).to_contain_text(best["id"])

    named = page.get_by_role("region", name="Proteins of that name")
    page.goto("/annotate")
    page.get_by_role("textbox", name="Sequence").fill(f"{word}\n")
    page.get_by_role("button", name="Fold and annotate").click()
    expect(named.get_by_role("link", name=best["id"])).to_be_visible()
    expect(named).not_to_contain_text("transferase")
    assert sent == []
    named.get_by_role("button", name="as a peptide instead").click()
    expect(page.get_by_role("alert")).to_have_text("Not folded.")
    (body,) = [request.post_data_json for request in sent]
    assert body["input"] == f"{word}\n"
    assert body["force_protein"], "the server would refuse a word"


def test_identifiers_and_peptides_go_to_the_server_as_typed(page):
    refuse_submissions(page)

    def send(box, text, button):
        box.fill(text)
        with page.expect_request("**/api/submissions") as request:
            page.get_by_role("button", name=button, exact=True).click()
        assert request.value.post_data_json["input"] == text
        expect(page.get_by_role("alert")).to_have_text("Not folded.")

    # The home page's box opens a protein that the atlas holds, so these name none of them.
    page.goto("/")
    for text in ("ZZZ9_HUMAN", "AF-P01308-F1", "1UBQ_A", "pdb_00001ubq", "P01308-2", "A0A000TST1"):
        send(page.get_by_label(BOX), text, "Annotate")

    page.get_by_label(BOX).fill("YGGFM")
    page.get_by_label(BOX).press("Enter")
    page.get_by_role("button", name="Annotate “YGGFM”").click()
    form = page.get_by_role("textbox", name="Sequence", exact=True)
    expect(form).to_have_value("YGGFM")
    for text in ("YGGFM", "INS_HUMAN", "AF-P01308-F1", "1UBQ_A", "pdb_00001ubq", "P01308-2", "P01308"):
        send(form, text, "Fold and annotate")


def test_a_file_that_is_chosen_again_is_read_again(page, tmp_path):
    refuse_submissions(page)
    path = tmp_path / "mine.fasta"
    page.goto("/annotate")
    for contents in (b">mine\nGSA7WK\n", b">mine\nGSAWK\n"):
        path.write_bytes(contents)
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a file").click()
        chooser.value.set_files(path)
        expect(page.get_by_placeholder("mine.fasta will be read")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        with page.expect_request("**/api/submissions") as request:
            page.get_by_role("button", name="Fold and annotate").click()
        assert base64.b64decode(request.value.post_data_json["input"]) == contents
        expect(page.get_by_role("alert")).to_have_text("Not folded.")

    path.write_bytes(bytes(15_000_000))
    page.get_by_label("File", exact=True).set_input_files(path)
    expect(page.get_by_role("alert")).to_contain_text("mine.fasta is over 14 MB")
    expect(page.get_by_placeholder("mine.fasta will be read")).to_have_count(0)


@pytest.mark.parametrize("double_click", [slow_double_click, lambda _, target, **place: target.dblclick(**place)])
def test_a_double_click_sends_one_request(page, client, double_click):
    sent = writes_of(page)

    def count(path):
        page.wait_for_timeout(500)  # For a second request to show itself.
        return sum(path in request.url for request in sent)

    def press(name):
        button = page.get_by_role("button", name=name)
        expect(button).to_be_enabled()
        double_click(page, button)

    edge = client.get("/api/highlights").json()["edges"][0]
    page.goto(f"/graph?nodes={edge['source']}")
    page.get_by_label("The view's name").fill("once")
    press("Save the view")
    assert count("/api/views") == 1
    for view in client.get("/api/views").json()["items"]:
        client.delete(f"/api/views/{view['id']}")

    page.goto(f"/features/{edge['source']}")
    page.get_by_label("Your label").fill("once")
    press("Save")
    assert count("/edits") == 1
    press("Revert")
    assert count("/edits") == 2

    # The jobs are refused at once, which frees their buttons sooner than any real one would.
    jobs = re.compile("/api/(ablations|submissions|explanations|steerings|variants)([?]|$)")
    page.route(jobs, lambda route: route.fulfill(status=422, json={"detail": "Not run."}))
    page.goto(f"/edges/{edge['source']}/{edge['target']}")
    press("Test by ablation")
    assert count("/api/ablations") == 1
    page.goto("/annotate")
    page.get_by_role("textbox", name="Sequence").fill(VILLIN)
    press("Fold and annotate")
    assert count("/api/submissions") == 1

    job = finished(client, VILLIN)
    feature = next(one["id"] for one in job["result"]["proteins"][0]["features"] if one["tap"] == "single.4")
    page.goto(f"/submissions/{job['id']}?feature={feature}")
    page.get_by_label("Variant", exact=True).fill("F6A")
    for button, path in (
        ("fire here?", "/api/explanations"),
        ("Refold", "/api/steerings"),
        ("Compare its fold", "/api/variants"),
        ("Score every substitution", "/api/mutations"),
    ):
        press(button)
        assert (path, count(path)) == (path, 1)
    double_click(page, page.get_by_role("img", name="Substitution scores"), position={"x": 6, "y": 6})
    assert count("/api/variants") == 2


def test_a_tab_on_a_deleted_submission_says_so_and_stores_nothing(watched, plain_browser, client):
    job = finished(client, VILLIN)
    feature = next(one["id"] for one in job["result"]["proteins"][0]["features"] if one["tap"] == "single.4")
    buttons = ["Show", f"Why does {feature} fire here?", "Refold", "Compare its fold", "Score every substitution"]
    with ExitStack() as stack:
        tabs = {button: stack.enter_context(watched(plain_browser, client, "404|WebGL")) for button in buttons}
        for page in tabs.values():
            page.goto(f"/submissions/{job['id']}?feature={feature}")
            page.get_by_label("Position", exact=True).fill("6")
            page.get_by_label("Variant", exact=True).fill("F6A")
        client.delete(f"/api/jobs/{job['id']}")
        for button, page in tabs.items():
            with page.expect_response(lambda reply: reply.request.method == "POST") as reply:
                page.get_by_role("button", name=button, exact=True).click()
            assert f"parent={job['id']}" in reply.value.url
            assert (button, reply.value.status) == (button, 404)
            expect(page.get_by_role("alert")).to_contain_text(["This submission was deleted"])
