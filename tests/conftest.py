import os

import pytest
from hypothesis import settings as hypothesis_settings

from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from tests.standin import stand_in

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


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


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "home")


@pytest.fixture
def database(settings):
    database = Database.open(settings)
    yield database
    database.close()


@pytest.fixture
def provider():
    with stand_in() as server:
        yield server
