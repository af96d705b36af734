import os
from contextlib import closing

import pytest
from hypothesis import settings as hypothesis_settings

from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from tests.databases import SERVER, empty, fresh_database, migrated
from tests.standin import stand_in

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

_DATABASE_FIXTURES = {"settings", "served_settings", "site"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _DATABASE_FIXTURES.intersection(item.fixturenames):
            item.add_marker("portable")


@pytest.fixture(autouse=True, scope="session")
def no_real_provider(tmp_path_factory):
    """No test reads the developer's keys, `.env` or data, or sends a trace."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("STAFFDESK_", "DASHSCOPE_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")):
                patch.delenv(name)
        patch.setenv("STAFFDESK_HOME", str(tmp_path_factory.mktemp("home")))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def reused(tmp_path_factory):
    """On a server, emptying one database is much quicker than making and migrating another."""
    with (
        fresh_database(tmp_path_factory.mktemp("reused")) as settings,
        closing(Database.open(settings)) as database,
    ):
        yield database, settings.database_url


@pytest.fixture
def settings(tmp_path, request):
    if SERVER and "database" in request.fixturenames:
        database, url = request.getfixturevalue("reused")
        empty(database)
        yield Settings(home=tmp_path / "home", database_url=url)
    else:
        with fresh_database(tmp_path / "home") as settings:
            yield settings


@pytest.fixture
def database(settings, tmp_path_factory):
    database = migrated(settings, tmp_path_factory.getbasetemp() / "template")
    yield database
    database.close()


@pytest.fixture
def provider():
    with stand_in() as server:
        yield server
