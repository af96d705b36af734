"""One server process and one Chromium for all the page's tests."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.deployment import deployed
from tests.web.browsing import chromium_path, launch, sign_in_as

PATIENCE_MS = 60_000  # only there to end a test that has failed


@pytest.fixture(scope="package")
def browser():
    if not (path := chromium_path()):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Chromium is not on PATH, and CHROMIUM does not name it")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch(playwright, path)


@pytest.fixture(scope="package")
def company(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("web")) as deployment:
        yield deployment


@pytest.fixture(scope="package")
def server(company):
    return company.serve(STAFFDESK_RATE_LIMIT="0", STAFFDESK_PROMPT_PRICE="2")


@pytest.fixture
def provider(company):
    company.provider.reset()
    return company.provider


@pytest.fixture
def visit(browser, company, server, provider):
    """Opens the page as an employee, or signed out. Any script error or breach of the content
    policy fails the test."""
    contexts, faults = [], []

    def open_page(employee_id=None, path="/", at=server, **options):
        options = {"locale": "en-GB", "reduced_motion": "reduce", **options}
        contexts.append(context := browser.new_context(base_url=at.url, **options))
        context.set_default_timeout(PATIENCE_MS)
        if employee_id:
            sign_in_as(context, company.token(employee_id), at)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit):
    return visit("E001")
