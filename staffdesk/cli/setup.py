"""Commands that prepare the database and let people in."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from staffdesk.hr.records import Person
    from staffdesk.settings import Settings


def note(text: str) -> None:
    """For the operator. Standard output is kept for what a script would read."""
    typer.echo(text, err=True)


def init(
    demo: Annotated[bool, typer.Option("--demo", help="Fill it with the demo company.")] = False,
) -> None:
    """Create the database, or migrate it."""
    from staffdesk.settings import Settings

    settings = Settings.load()
    prepare(settings, demo=demo)
    where = "at STAFFDESK_DATABASE_URL" if settings.database_url else f"in {settings.home}"
    note(f"The database {where} is ready{', with the demo company' * demo}.")


def prepare(settings: Settings, *, demo: bool) -> None:
    from staffdesk.clock import system_clock
    from staffdesk.hr.company import Company
    from staffdesk.hr.demo import fill
    from staffdesk.persistence.database import Database

    company = Company.load(settings)
    with closing(Database.open(settings)) as database:
        if demo:
            fill(database, company, system_clock().astimezone(company.zone).date())


def token(
    employee: Annotated[str, typer.Argument(metavar="ID", help="An id or an employee number.")],
) -> None:
    """Print a bearer token for an employee."""
    from datetime import timedelta

    from staffdesk.clock import system_clock
    from staffdesk.persistence import access_tokens
    from staffdesk.persistence.database import Database
    from staffdesk.settings import Settings

    settings = Settings.load()
    person, lifetime = find_employee(settings, employee), timedelta(days=settings.token_days)
    with closing(Database.open(settings)) as database, database.writing() as connection:
        issued = access_tokens.issue(connection, person.id, system_clock(), lifetime)
    typer.echo(issued)


def find_employee(settings: Settings, key: str) -> Person:
    from staffdesk.clock import system_clock
    from staffdesk.errors import NotFound
    from staffdesk.hr import staff
    from staffdesk.hr.company import Company
    from staffdesk.hr.sql_source import SqlSource
    from staffdesk.persistence.database import Database

    now = system_clock().astimezone(Company.load(settings).zone)
    with closing(Database.open(settings)) as database:
        try:
            return staff.employee(SqlSource(database, lambda: now), key)
        except NotFound:
            advice = "Import a roster with `staffdesk import`, or run `staffdesk init --demo`."
            raise NotFound("no_such_employee", f"No employee is known as {key}. {advice}") from None
