"""What a page looks like, to an eye and to axe."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
BOX = "Search, or paste a sequence"  # The home page's.


def colours(locator):
    """How many of an element's pixels are grey, as a silent chain is; warm, as activation is; and blue."""
    image = np.array(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"), int)
    red = image[..., 0]
    blue = image[..., 2]
    grey = (np.ptp(image, axis=-1) < 35) & (red < 225) & (red > 40)
    return {"grey": grey.sum(), "warm": (red - blue > 50).sum(), "blue": (blue - red > 50).sum()}


def pixels(page):
    structure = page.locator(".structure").first
    expect(structure).to_have_attribute("aria-busy", "false")
    page.wait_for_timeout(1000)  # Mol* draws on a later frame.
    return colours(structure.locator("canvas"))


def serious_violations(page):
    page.evaluate(f"window.axe ? null : (() => {{ {AXE.read_text()} }}).call(window)")
    found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations)")
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]


def exported(page, kind, within=None):
    """The text of the file that the first such Download button gives."""
    with page.expect_download() as download:
        (within or page).get_by_role("button", name=f"Download {kind}", exact=True).first.click()
    return download.value.path().read_text(encoding="utf-8")


def words_of(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())
