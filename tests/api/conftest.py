"""One real server process, on the demo company, for all the tests of the HTTP interface."""

from contextlib import ExitStack, closing
from datetime import timedelta

import pytest

from staffdesk.clock import system_clock
from staffdesk.persistence import access_tokens
from staffdesk.persistence.database import Database
from tests.databases import fresh_database
from tests.running import serving, staffdesk
from tests.standin import stand_in


@pytest.fixture(scope="session")
def shared_provider():
    with stand_in() as provider:
        yield provider


@pytest.fixture
def provider(shared_provider):
    shared_provider.reset()
    return shared_provider


@pytest.fixture(scope="session")
def served_settings(tmp_path_factory):
    with fresh_database(tmp_path_factory.mktemp("api")) as settings:
        yield settings


@pytest.fixture(scope="session")
def environment(shared_provider, served_settings):
    home = {**served_settings.as_environment(), "STAFFDESK_RATE_LIMIT": "0"}
    staffdesk(home, "init", "--demo")
    return {**home, **shared_provider.environment()}


@pytest.fixture(scope="session")
def server(environment):
    with serving(environment) as running:
        yield running


@pytest.fixture(scope="session")
def served_database(served_settings):
    with closing(Database.open(served_settings)) as database:
        yield database


@pytest.fixture
def signed_in(server, served_database, provider):
    """Gives a client for an employee."""
    with ExitStack() as clients:

        def client(employee_id, valid_for=timedelta(hours=1)):
            with served_database.writing() as connection:
                token = access_tokens.issue(connection, employee_id, system_clock(), valid_for)
            return clients.enter_context(server.client(token))

        yield client


@pytest.fixture
def me(signed_in):
    return signed_in("E001")
