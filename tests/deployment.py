"""The demo company in a database of its own, for tests that change who is who."""

from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from staffdesk.cli.setup import prepare
from staffdesk.clock import system_clock
from staffdesk.persistence import access_tokens
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr
from staffdesk.settings import Settings
from tests.databases import SERVER, fresh_database
from tests.running import serving, staffdesk
from tests.standin import StandIn, stand_in

FROM_THE_PAGE = {"X-Requested-With": "staffdesk"}


@dataclass
class Deployment:
    settings: Settings
    database: Database
    provider: StandIn
    _running: ExitStack
    _unused: list = field(default_factory=lambda: [f"E{n:03}" for n in range(11, 55) if n != 29])

    @property
    def environment(self):
        return {**self.settings.as_environment(), **self.provider.environment()}

    def serve(self, *arguments, **more):
        return self._running.enter_context(serving(self.environment | more, "serve", *arguments))

    def run(self, *arguments, **options):
        return staffdesk(self.environment, *arguments, **options)

    def newcomer(self):
        """The id of an employee whom no other test has used."""
        return self._unused.pop(0)

    def token(self, employee_id, valid_for=timedelta(hours=1)):
        with self.database.writing() as connection:
            return access_tokens.issue(connection, employee_id, system_clock(), valid_for)

    def client(self, server, employee_id=None):
        """With a bearer token, or else like the page: with cookies and its header."""
        client = server.client(employee_id and self.token(employee_id))
        client.headers.update({} if employee_id else FROM_THE_PAGE)
        self._running.callback(client.close)
        return client

    def edit(self, employee_id, **values):
        with self.database.writing() as connection:
            connection.execute(hr.people.update().where(hr.people.c.id == employee_id), values)


@contextmanager
def deployed(home, server=SERVER):
    with ExitStack() as running:
        settings = running.enter_context(fresh_database(home, server))
        prepare(settings, demo=True)
        database = running.enter_context(closing(Database.open(settings)))
        yield Deployment(settings, database, running.enter_context(stand_in()), running)


def refusal(response):
    return response.status_code, response.json()["error"]["code"]
