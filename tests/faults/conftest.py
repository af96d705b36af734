"""Two real server processes on one database, and a stand-in for their provider.

Each test has a new employee, who talks to the first process as `me` and to the second as
`elsewhere`. Afterwards the books must balance, and each of their conversations must take a turn.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date
from itertools import count

import pytest

from staffdesk.persistence.tables import hr
from tests.audit import audit
from tests.deployment import deployed
from tests.faults.outages import Relay, disk_full
from tests.running import eventually, serving

_NUMBERS = count(1)
_PATIENT = {"STAFFDESK_MODEL_TIMEOUT": "600"}  # tests hold replies back, however slow the machine


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("faults")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def relay(site):
    with ExitStack() as stack:
        url = site.settings.database_url
        yield url and stack.enter_context(Relay(url))


@pytest.fixture(scope="session")
def first(site, relay):
    through = {"STAFFDESK_DATABASE_URL": relay.url} if relay else {}
    with serving(site.environment | _PATIENT | through, module="tests.faults.rigged") as server:
        yield server


@pytest.fixture(scope="session")
def second(site):
    return site.serve(**_PATIENT)


@pytest.fixture
def outage(first, relay):
    """While it is open, the first process cannot write to the database."""
    return relay.cut if relay else lambda: disk_full(first.process)


@pytest.fixture
def provider(site):
    site.provider.reset()
    return site.provider


@pytest.fixture
def employee(site):
    number = f"F{next(_NUMBERS):03}"
    row = {"id": number, "name": number, "manager_id": "E010", "hired_on": date(2020, 1, 1)}
    with site.database.writing() as connection:
        connection.execute(hr.people.insert(), {**row, "source": "test"})
    return number


@pytest.fixture
def elsewhere(site, second, employee):
    with second.client(site.token(employee)) as client:
        yield client


@pytest.fixture
def me(site, first, elsewhere, employee, provider):
    with first.client(site.token(employee)) as client:
        yield client
        provider.reset()
        for conversation in client.get("/assistant/conversations").json()["records"]:
            path = f"/assistant/conversations/{conversation['id']}"
            eventually(lambda path=path: not client.get(path).json()["running"])
            assert client.ask("And now?", conversation["id"]).text == "All right."
            client.memory(conversation["id"])
    with site.database.reading() as connection:
        assert not +audit(connection, employee)


@pytest.fixture
def meanwhile():
    """Runs a call in a thread, and gives its future."""
    with ThreadPoolExecutor(250) as threads:
        yield threads.submit
