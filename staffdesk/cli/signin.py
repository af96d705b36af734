"""Commands that let people in, and put them out."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from staffdesk.cli.data import on_record
from staffdesk.cli.setup import note
from staffdesk.errors import Conflict

if TYPE_CHECKING:
    from staffdesk.hr.desk import Desk
    from staffdesk.signin.gate import Gate

_UNLESS_PUBLIC = "http://127.0.0.1:8000"


def invite(
    employees: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Ids, numbers or emails.")
    ] = None,
    everyone: Annotated[bool, typer.Option("--all", help="All who have no way in yet.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Even if they have a password.")] = False,
    chinese: Annotated[bool, typer.Option("--zh", help="Headers in Chinese.")] = False,
) -> None:
    """Print one-time links that set a password, as CSV."""
    from staffdesk.hr import roles, staff
    from staffdesk.persistence import accounts
    from staffdesk.signin import invitations

    if bool(employees) == everyone:
        raise typer.BadParameter("name some employees, or give --all.")
    with _opened() as (desk, gate):
        people = [staff.employee(desk.source, each) for each in employees or ()]
        with desk.database.reading() as connection:
            settled = [p.label for p in people if accounts.get(connection, p.id).password]
        if settled and not reset:
            problem = f"Already has a password: {', '.join(settled)}. To replace it, add --reset."
            raise Conflict("has_password", problem)
        people = people or invitations.newcomers(gate, roles.list_people(desk))
        made = invitations.invite(gate, people, gate.settings.public_url or _UNLESS_PUBLIC)
    typer.echo(invitations.as_csv(made, "zh" if chinese else "en").encode(), nl=False)
    note(f"Links: {len(made)}. Each works once, within {invitations.VALID_FOR.days} days.")
    if not gate.settings.public_url:
        note("They point to this machine. Set STAFFDESK_PUBLIC_URL to the address that staff use.")


def revoke(
    employee: Annotated[str, typer.Argument(metavar="ID", help="An id, number or email.")],
    forget: Annotated[
        bool, typer.Option("--forget", help="Also drop their password and single sign-on tie.")
    ] = False,
) -> None:
    """End all of an employee's sessions, tokens and invitations."""
    from staffdesk.persistence import accounts
    from staffdesk.signin import subjects

    with _opened() as (desk, gate):
        person = on_record(desk, employee)
        with desk.database.writing() as connection:
            ended = gate.revoke(connection, person.id)
            if forget:
                accounts.change(connection, person.id, password=None)
                subjects.untie(connection, person.id)
    typer.echo(f"{person.label} ({person.id}) is signed out everywhere. Tokens ended: {ended}.")


@contextmanager
def _opened() -> Iterator[tuple[Desk, Gate]]:
    from staffdesk.hr.company import Company
    from staffdesk.hr.desk import Desk
    from staffdesk.persistence.database import Database
    from staffdesk.settings import Settings
    from staffdesk.signin.gate import Gate

    settings = Settings.load()
    with closing(Database.open(settings)) as database:
        desk = Desk(database, Company.load(settings))
        yield desk, Gate(settings, database, desk.source)
