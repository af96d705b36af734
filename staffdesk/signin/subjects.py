"""Ties an account elsewhere to one employee, the first time that it is seen.

An HR admin can change anyone's number or email by importing a roster. Without the tie, that would
turn the admin's own account at the identity provider into a way in as someone else.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection, select

from staffdesk.errors import Unauthenticated
from staffdesk.hr.records import Person
from staffdesk.hr.source import Directory
from staffdesk.persistence import accounts
from staffdesk.persistence.access_tokens import digest
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables.signin import subjects


@dataclass(frozen=True)
class Claim:
    issuer: str
    subject: str
    login: str
    """An employee number or an email address."""


def login_of(person: Person) -> str:
    return person.employee_no or person.id


def find(directory: Directory, login: str) -> Person | None:
    """The present employee with this number or email. A name or a clock number proves nothing."""
    called = [directory.person(login), *directory.people_called(login)] if login else []
    found = {
        person.id: person
        for person in called
        if person and person.active
        if login.casefold() in (login_of(person).casefold(), person.email.casefold())
    }
    return next(iter(found.values())) if len(found) == 1 else None


def recognise(
    database: Database,
    directory: Directory,
    claim: Claim,
    on_first_sight: Callable[[Connection, str], object] = lambda connection, employee_id: None,
) -> Person:
    issuer, subject = digest(claim.issuer), digest(claim.subject)
    of_issuer = subjects.c.issuer == issuer
    this = of_issuer & (subjects.c.subject == subject)
    with database.reading() as connection:
        tied_to = connection.scalar(select(subjects.c.employee_id).where(this))
    if tied_to and (person := directory.person(tied_to)) and person.active:
        return person
    if (person := find(directory, claim.login)) is None:
        raise Unauthenticated("not_an_employee")
    with database.writing() as connection:
        accounts.lock(connection, person.id)
        theirs = select(subjects.c.subject).where(of_issuer, subjects.c.employee_id == person.id)
        known = connection.scalars(theirs).all()
        if not known:
            connection.execute(subjects.delete().where(this))  # a leaver's, who has come back
            row = {"issuer": issuer, "subject": subject, "employee_id": person.id}
            connection.execute(subjects.insert(), row)
            on_first_sight(connection, person.id)
        elif subject not in known:
            raise Unauthenticated("sso_taken")
    return person


def untie(connection: Connection, employee_id: str) -> None:
    connection.execute(subjects.delete().where(subjects.c.employee_id == employee_id))
