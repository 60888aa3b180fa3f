"""The bundled atlas, in a real browser, against a real server and worker."""

import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import serving
from tests.programs import FLAGS, find_chromium

PATIENCE = 120_000  # In milliseconds. Many a button appears only when a job has ended.

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="package")
def client():
    with serving() as (_, client):
        yield client


@pytest.fixture(scope="package")
def launch():
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(
            executable_path=find_chromium(playwright), args=[*FLAGS, *flags]
        )


@pytest.fixture(scope="package")
def browser(launch):
    return launch()


@pytest.fixture(scope="package")
def plain_browser(launch):
    """Without WebGL. Where there is no GPU, the 3D view takes most of a page's time."""
    return launch("--disable-3d-apis")


@pytest.fixture(scope="package")
def watched():
    @contextmanager
    def page_of(browser, client, expected="422", **options):
        """Fails its test on a console error that `expected` does not match, or on a request to another host."""
        page = browser.new_page(base_url=str(client.base_url), **{"viewport": {"width": 1280, "height": 800}} | options)
        page.set_default_timeout(PATIENCE)
        hosts = set()
        errors = []
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        page.close()
        assert hosts - {""} == {client.base_url.netloc.decode()}
        assert [error for error in errors if not re.search(expected, error)] == []

    return page_of


@pytest.fixture
def page(watched, browser, client):
    with watched(browser, client) as page:
        yield page


@pytest.fixture
def plain_page(watched, plain_browser, client):
    with watched(plain_browser, client, "422|WebGL") as page:
        yield page
