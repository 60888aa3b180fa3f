"""The bundled atlas, in a real browser, against a real server and worker."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import serving
from tests.programs import FLAGS, find_chromium

expect.set_options(timeout=120_000)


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
def watched():
    @contextmanager
    def page_of(browser, client, expected="422", **options):
        """Fails its test on a console error that is not `expected`, or on a request to anywhere but the server."""
        page = browser.new_page(base_url=str(client.base_url), **{"viewport": {"width": 1280, "height": 800}} | options)
        hosts = set()
        errors = []
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        page.close()
        assert hosts - {""} == {client.base_url.netloc.decode()}
        assert [error for error in errors if expected not in error] == []

    return page_of


@pytest.fixture
def page(watched, browser, client):
    with watched(browser, client) as page:
        yield page
