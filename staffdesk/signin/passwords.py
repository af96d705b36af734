"""Choosing, checking and changing a password."""

import asyncio
import unicodedata
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from staffdesk.errors import Forbidden, Invalid, Unauthenticated
from staffdesk.hr.records import Person
from staffdesk.persistence import accounts, attempts
from staffdesk.persistence.access_tokens import digest
from staffdesk.persistence.attempts import Counter
from staffdesk.signin import invitations, subjects
from staffdesk.signin.gate import Gate, Session

if TYPE_CHECKING:
    from pwdlib import PasswordHash

SHORTEST = 10
_FEWEST_DIFFERENT = 5
_FOR_A_LOGIN = (10, timedelta(minutes=15))
_FROM_AN_ADDRESS = (100, timedelta(minutes=1))  # a whole office may share one


class Passwords:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._hashing = asyncio.Semaphore(2)  # each hash takes 64 MB and a core

    async def sign_in(self, login: str, password: str, address: str) -> Session:
        """An unknown login is answered, timed and limited just as a wrong password is."""
        gate, login = self._gate, _typed(login).strip()
        person = await asyncio.to_thread(self._find, login)
        stored = await self._matching(person, login, password, address)

        def admit(connection: Connection, person: Person) -> Session:
            if accounts.lock(connection, person.id).password != stored:  # changed meanwhile
                raise Unauthenticated("wrong_password")
            return gate.open_session(connection, person)

        if not (person and stored):
            raise Unauthenticated("wrong_password")
        return await gate.database.write(admit, person)

    async def accept(self, code: str, password: str) -> Session:
        """Use an invitation. Every earlier credential of that person ends."""
        person = await asyncio.to_thread(invitations.invitee, self._gate, code)
        hashed = await self._chosen(person, password)

        def store(connection: Connection) -> Session:
            invitations.use_up(self._gate, connection, code)
            return self._store(connection, person, hashed)

        return await self._gate.database.write(store)

    async def change(self, person: Person, current: str, password: str, address: str) -> Session:
        if not await self._matching(person, person.id, current, address):
            raise Forbidden("wrong_current_password")
        hashed = await self._chosen(person, password)
        return await self._gate.database.write(self._store, person, hashed)

    def _find(self, login: str) -> Person | None:
        # Someone who joined before the roster gave them a number goes on signing in by id.
        person = subjects.find(self._gate.directory, login) or self._gate.directory.person(login)
        return person if person and person.active else None

    async def _matching(
        self, person: Person | None, login: str, password: str, address: str
    ) -> str | None:
        """The stored hash, if it is this password's. A try is counted before it is made, so that
        a thousand at once get no further than ten in a row."""
        database, now = self._gate.database, self._gate.clock()
        by_login = _of_login(person.id if person else login)
        by_address = Counter(digest(f"address {address}"), *_FROM_AN_ADDRESS)

        def count(connection: Connection) -> str | None:
            attempts.count(connection, by_address, now)
            attempts.count(connection, by_login, now)
            return accounts.get(connection, person.id).password if person else None

        def forgive(connection: Connection) -> None:
            attempts.uncount(connection, by_address)
            attempts.clear(connection, by_login)

        stored = await database.write(count)
        if stored is None:
            await self._hash(password)
            return None
        async with self._hashing:
            if not await asyncio.to_thread(self._hasher.verify, _typed(password), stored):
                return None
        await database.write(forgive)
        return stored

    async def _chosen(self, person: Person, password: str) -> str:
        plain = _typed(password).casefold()
        known = (person.id, person.employee_no or "", person.email, person.name, person.alias)
        too_plain = len(set(plain)) < _FEWEST_DIFFERENT or plain.isdecimal()
        if len(plain) < SHORTEST or too_plain or plain in map(str.casefold, known):
            raise Invalid("weak_password", shortest=SHORTEST)
        return await self._hash(password)

    async def _hash(self, password: str) -> str:
        async with self._hashing:
            return await asyncio.to_thread(self._hasher.hash, _typed(password))

    def _store(self, connection: Connection, person: Person, hashed: str) -> Session:
        self._gate.revoke(connection, person.id)
        accounts.change(connection, person.id, password=hashed)
        attempts.clear(connection, _of_login(person.id))
        return self._gate.open_session(connection, person)

    @cached_property
    def _hasher(self) -> PasswordHash:
        from pwdlib import PasswordHash

        return PasswordHash.recommended()


def _of_login(login: str) -> Counter:
    return Counter(digest(f"login {login.casefold()}"), *_FOR_A_LOGIN)


def _typed(text: str) -> str:
    """The same keys give full-width letters while a Chinese input method is on."""
    return unicodedata.normalize("NFKC", text)
