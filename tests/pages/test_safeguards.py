"""The pages send what was meant, and send it once."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.commands import finished
from tests.samples import PEPTIDES

VILLIN = PEPTIDES["P02640"][1]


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


@pytest.mark.parametrize(("word", "protein"), [("Ras", "P01112"), ("insulin", "P01308"), ("lysozyme", "P00698")])
def test_a_name_offers_its_protein_and_is_folded_only_on_request(page, word, protein):
    sent = writes_of(page)
    refuse_submissions(page)
    named = page.get_by_role("region", name="Proteins of that name")
    page.goto("/")
    page.get_by_role("searchbox").fill(word)
    expect(named.get_by_role("link", name=protein)).to_be_visible()
    expect(page.get_by_role("region").first).to_have_accessible_name("Proteins of that name")
    expect(named).not_to_contain_text("transferase")

    page.goto("/annotate")
    page.get_by_role("textbox", name="Sequence").fill(f"{word}\n")
    page.get_by_role("button", name="Fold and annotate").click()
    expect(named.get_by_role("link", name=protein)).to_be_visible()
    assert sent == []
    named.get_by_role("button", name="as a peptide instead").click()
    expect(page.get_by_role("alert")).to_have_text("Not folded.")
    (body,) = [request.post_data_json for request in sent]
    assert body["input"] == f"{word}\n"
    assert body["force_protein"], "the server would refuse a word"


def test_identifiers_and_peptides_go_to_the_server_as_typed(page):
    refuse_submissions(page)
    for text in ("INS_HUMAN", "AF-P01308-F1", "1UBQ_A", "pdb_00001ubq", "P01308-2", "P01308", "YGGFM"):
        page.goto("/")
        page.get_by_role("searchbox").fill(text)
        with page.expect_request("**/api/submissions") as from_home:
            page.get_by_role("button", name=f"Annotate “{text}”").click()
        page.get_by_role("link", name="Annotate", exact=True).click()
        page.get_by_role("textbox", name="Sequence").fill(text)
        with page.expect_request("**/api/submissions") as from_form:
            page.get_by_role("button", name="Fold and annotate").click()
        assert [request.value.post_data_json["input"] for request in (from_home, from_form)] == [text, text]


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
    page.get_by_label("Variant").fill("F6A")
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


@pytest.mark.parametrize("button", ["Show", "fire here?", "Refold", "Compare its fold", "Score every substitution"])
def test_a_tab_on_a_deleted_submission_says_so_and_stores_nothing(watched, browser, client, button):
    job = finished(client, VILLIN)
    feature = next(one["id"] for one in job["result"]["proteins"][0]["features"] if one["tap"] == "single.4")
    with watched(browser, client, "404") as page:
        page.goto(f"/submissions/{job['id']}?feature={feature}")
        page.get_by_label("Position", exact=True).fill("6")
        page.get_by_label("Variant").fill("F6A")
        client.delete(f"/api/jobs/{job['id']}")
        with page.expect_response(lambda reply: reply.request.method == "POST") as reply:
            page.get_by_role("button", name=button).click()
        assert f"parent={job['id']}" in reply.value.url
        assert reply.value.status == 404
        expect(page.get_by_role("alert")).to_contain_text("This submission was deleted")
