"""Turns a credential into a present employee. Every route, and every way in, passes here."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from staffdesk.clock import Clock, system_clock
from staffdesk.errors import Unauthenticated
from staffdesk.hr import staff
from staffdesk.hr.records import Person
from staffdesk.hr.source import Directory
from staffdesk.persistence import access_tokens, accounts
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables.signin import invitations
from staffdesk.settings import Settings
from staffdesk.signin import subjects

if TYPE_CHECKING:
    from staffdesk.signin.hr_jwt import Verifier


@dataclass(frozen=True)
class Session:
    person: Person
    token: str


@dataclass
class Gate:
    """Every method blocks. Nothing is cached, so a revoked token or a leaver is out at once."""

    settings: Settings
    database: Database
    directory: Directory
    clock: Clock = system_clock

    def holder(self, token: str) -> Person:
        if self.settings.jwt_issuer and not token.startswith(access_tokens.PREFIX):
            return self._vouched_for(token)
        with self.database.reading() as connection:
            holder = access_tokens.holder(connection, token, self.clock())
        if holder is None:
            raise Unauthenticated("unauthenticated")
        return staff.credential_holder(self.directory, holder)

    def open_session(self, connection: Connection, person: Person) -> Session:
        lifetime = timedelta(days=self.settings.session_days)
        return Session(person, access_tokens.issue(connection, person.id, self.clock(), lifetime))

    def revoke(self, connection: Connection, employee_id: str) -> int:
        """Ends all their sessions, tokens, JWTs and invitations. Returns the number of tokens."""
        accounts.change(connection, employee_id, revoked_at=self.clock())
        connection.execute(invitations.delete().where(invitations.c.employee_id == employee_id))
        return access_tokens.revoke_all(connection, employee_id)

    def _vouched_for(self, token: str) -> Person:
        claim, issued_at = self._verifier.verify(token)
        person = subjects.recognise(self.database, self.directory, claim)
        with self.database.reading() as connection:
            revoked_at = accounts.get(connection, person.id).revoked_at
        if revoked_at and issued_at <= revoked_at.timestamp():
            raise Unauthenticated("unauthenticated")
        return person

    @cached_property
    def _verifier(self) -> Verifier:
        from staffdesk.signin.hr_jwt import Verifier

        return Verifier(self.settings)
