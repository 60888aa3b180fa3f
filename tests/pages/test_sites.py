"""Called disulfides, on a copy of the bundled atlas that has no heads and their sparse detector forced on."""

import gzip
import json
import re
import shutil

import gemmi
import pytest
from playwright.sync_api import expect

from foldlens.storage.locations import atlas_folder
from tests.commands import finished, serving
from tests.pages.looking import pixels, serious_violations
from tests.samples import PEPTIDES

TRYPSIN_INHIBITOR = PEPTIDES["P00974"][1]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = shutil.copytree(atlas_folder(None), tmp_path_factory.mktemp("forced") / "atlas")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"heads": None}))
    detectors = json.loads((folder / "detectors.json").read_text())
    disulfide = next(one for one in detectors["items"] if one["type"] == "disulfide")
    disulfide |= {"called": True, "reason": None}
    # The kinds of protein on which it fails are what withhold it.
    disulfide["report"]["by_origin"] = {}
    (folder / "detectors.json").write_text(json.dumps(detectors))
    with pytest.MonkeyPatch.context() as patch:
        # A catalog of its own, so that no worker of the bundled atlas takes its jobs.
        patch.setenv("FOLDLENS_HOME", str(tmp_path_factory.mktemp("home")))
        with serving("--atlas", folder) as (_, client):
            yield client


def test_a_pair_has_its_own_probability_and_no_bond_beyond_reach(page, client):
    job = finished(client, TRYPSIN_INHIBITOR)
    protein = job["result"]["proteins"][0]
    site = next(one for one in protein["sites"] if one["partner"] and abs(one["score"] - one["partner_score"]) > 0.02)
    page.goto(f"/submissions/{job['id']}?site=disulfide.{site['start']}")
    sites = page.get_by_role("region", name="Sites")
    name = "Disulfide: C{}–C{}".format(*sorted([site["start"], site["partner"]]))
    expect(sites.get_by_role("button", name=name)).to_have_attribute("aria-pressed", "true")
    pair = sites.get_by_role("row", name=name).locator(".number")
    own = sites.locator("summary", has_text=f"C{site['start']} probability")
    for shown, score in ((pair, site["partner_score"]), (own, site["score"])):
        assert float(re.findall(r"\d\.\d+", shown.inner_text())[0]) == pytest.approx(score, abs=0.011)

    x, y, z = protein["ca"][site["start"] - 1]
    for apart, notices in ((6, 0), (14, 1)):
        protein["ca"][site["partner"] - 1] = [x + apart, y, z]
        page.route(f"**/api/submissions/{job['id']}", lambda route: route.fulfill(json=job))
        page.reload()
        expect(sites).to_be_visible()
        expect(page.get_by_text("Å apart in this structure, so no bond is drawn")).to_have_count(notices)


def test_drop_a_structure_read_a_site_at_its_author_number_and_try_a_mutation(page, client):
    """The structure is the model's own fold of trypsin inhibitor, renumbered from 101 and with 128A to 128C."""
    mmcif = finished(client, TRYPSIN_INHIBITOR)["result"]["proteins"][0]["mmcif"]
    structure = gemmi.read_structure_string(mmcif, format=gemmi.CoorFormat.Mmcif)
    for position, residue in enumerate(structure[0][0], 1):
        inserted = min(3, max(0, position - 28))
        residue.seqid = gemmi.SeqId(100 + position - inserted, " ABC"[inserted] if position <= 31 else " ")
    page.goto("/annotate")
    dropped = page.evaluate_handle(
        """(bytes) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "bpti.pdb.gz"));
            return data;
        }""",
        list(gzip.compress(structure.make_pdb_string().encode())),
    )
    page.get_by_role("textbox", name="Sequence").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_placeholder("bpti.pdb.gz will be read")).to_be_visible()
    assert serious_violations(page) == []
    page.get_by_role("button", name="Fold and annotate").click()
    sites = page.get_by_role("region", name="Sites")
    sites.get_by_role("button", name=re.compile("^Disulfide: .*C30.* A 128B")).click()
    expect(sites).to_contain_text("log-odds")
    page.get_by_label("Paint on chain A").click()
    expect(page.get_by_text("TM-score 1.00")).to_be_visible()
    assert pixels(page)["warm"] > 50

    page.get_by_label("Variant").fill("C30A")
    page.get_by_role("button", name="Compare its fold").click()
    expect(page.get_by_role("heading", name="C30A: log-likelihood ratio −")).to_be_visible()
    assert serious_violations(page) == []


def test_each_type_of_site_that_is_not_called_has_its_reason(page, client):
    job = finished(client, TRYPSIN_INHIBITOR)
    page.goto(f"/submissions/{job['id']}")
    reasons = [
        f"{one['type'].replace('_', ' ')}: {one['reason']}" for one in job["result"]["detectors"] if not one["called"]
    ]
    assert any(reason.startswith("active site") for reason in reasons)
    page.get_by_text("What was looked for").click()
    expect(page.get_by_role("list", name="Not looked for").get_by_role("listitem")).to_have_text(reasons)
