"""One server of two workers on the demo company, and the commands, run in this process."""

import pytest
from typer.testing import CliRunner

from staffdesk.cli import app
from tests.deployment import deployed
from tests.running import eventually

SCRAPER = "the scraper's own token"


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("operations") / "home") as deployment:
        yield deployment


@pytest.fixture(scope="session")
def server(company):
    options = {"STAFFDESK_METRICS_TOKEN": SCRAPER, "STAFFDESK_RATE_LIMIT": "0"}
    server = company.serve("--workers", "2", STAFFDESK_LOG_LEVEL="debug", **options)
    eventually(lambda: len(server.logged("startup complete")) == 2 and server.listening(), 180)
    return server


@pytest.fixture
def provider(company):
    company.provider.reset()
    return company.provider


@pytest.fixture
def scraper(server):
    with server.client(SCRAPER) as client:
        yield client


@pytest.fixture
def run():
    def command(settings, *words, typed=None):
        words, environment = list(map(str, words)), settings.as_environment()
        return CliRunner().invoke(app, words, typed, environment, catch_exceptions=False)

    return command
