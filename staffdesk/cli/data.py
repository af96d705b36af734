"""Commands that copy the data, hand over one employee's, or erase it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffdesk.cli.people import opened_desk
from staffdesk.errors import Invalid

if TYPE_CHECKING:
    from staffdesk.hr.desk import Desk
    from staffdesk.hr.records import Person

Employee = Annotated[str, typer.Argument(metavar="ID", help="An id, number or email.")]


def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Copy the SQLite database, the key and company.toml. The server may be running."""
    from staffdesk.operations.backup import back_up
    from staffdesk.settings import Settings

    back_up(Settings.load(), folder.absolute())
    typer.echo(f"Backed up to {folder}. It holds every record and conversation: keep it safe.")


def restore(folder: Annotated[Path, typer.Argument(help="What `backup` wrote.")]) -> None:
    """Put a backup into an empty data folder."""
    from staffdesk.operations import backup
    from staffdesk.settings import Settings

    backup.restore(settings := Settings.load(), folder)
    typer.echo(f"Restored to {settings.home}.")


def export_employee(
    employee: Employee, file: Annotated[Path, typer.Argument(help="A new .json file.")]
) -> None:
    """Write all that is held about one employee, with their conversations and pay."""
    import orjson

    from staffdesk.operations import personal_data

    with opened_desk() as desk:
        person = on_record(desk, employee)
        with desk.database.reading() as connection:
            tables = personal_data.export(connection, person.id)
    try:
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            output.write(orjson.dumps(tables, default=str, option=orjson.OPT_INDENT_2))
    except OSError as error:
        raise Invalid("bad_file", f"{file} cannot be written: {error.strerror}.") from None
    typer.echo(f"Wrote {file} for {person.label}. Rows: {sum(map(len, tables.values()))}.")


def erase_employee(
    employee: Employee,
    only_conversations: Annotated[
        bool, typer.Option("--only-conversations", help="Keep their records and their way in.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase one employee's conversations, records and credentials, for good."""
    from staffdesk.clock import system_clock
    from staffdesk.operations import personal_data

    what = "conversations" if only_conversations else "conversations, records and credentials"
    erase = personal_data.erase_conversations if only_conversations else personal_data.erase
    with opened_desk() as desk:
        person = on_record(desk, employee)
        theirs = f"the {what} of {person.label} ({person.id})"
        if not yes:
            typer.confirm(f"Erase {theirs}? This cannot be undone.", abort=True, err=True)
        with desk.database.writing() as connection:
            erase(connection, person.id, system_clock())
        personal_data.empty_the_log(desk.database)
    typer.echo(f"Erased {theirs}. Earlier backups still hold them.")


def on_record(desk: Desk, employee: str) -> Person:
    """Also by id alone, since the roster may be in a company's own HR source."""
    from staffdesk.hr.records import Person
    from staffdesk.persistence import references

    with desk.database.reading() as connection:
        has_been_in = employee in references.in_use(connection)
    if has_been_in:
        return desk.source.person(employee) or Person(employee)
    return desk.identify(employee)
