"""`staffdesk people ...` and `staffdesk export-leave`: roles and leave, for HR."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from staffdesk.hr.desk import Desk

app = typer.Typer(help="List people, and name HR admins and managers.", no_args_is_help=True)

_WHO = "An id, employee number, email address or unique name."


@app.command("list")
def list_(
    text: Annotated[str, typer.Argument(help="Only rows that contain this.")] = "",
    leavers: Annotated[
        bool, typer.Option("--leavers", help="Include those who have left.")
    ] = False,
) -> None:
    """List people with their manager and role."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from staffdesk.hr.roles import list_people

    with opened_desk() as desk:
        people = {person.id: person for person in list_people(desk)}
    if not people:
        typer.echo("There is nobody yet. Add a roster with `staffdesk import`.")
        return
    headers = ("Id", "Number", "Name", "Department", "Manager", "Role")
    table = Table(*(Column(header, overflow="fold") for header in headers), box=None)
    managers = {person.manager_id for person in people.values() if person.active}
    for person in people.values():
        manager = people.get(person.manager_id or "")
        roles = {"HR admin": person.is_admin, "manager": person.id in managers}
        row = (
            *(person.id, person.employee_no or "", person.name, person.department),
            manager.label if manager else "",
            ", ".join(role for role, held in roles.items() if held) if person.active else "left",
        )
        wanted = text.casefold() in " ".join((*row, person.alias)).casefold()
        if wanted and (person.active or leavers):
            table.add_row(*map(Text, row))
    Console().print(table)


@app.command()
def admin(
    employee: Annotated[str, typer.Argument(help=_WHO)],
    remove: Annotated[bool, typer.Option("--remove", help="Take the role away.")] = False,
) -> None:
    """Make someone an HR admin, who reads everyone's attendance and leave, but no pay."""
    from staffdesk.hr.roles import name_admin

    with opened_desk() as desk:
        person = name_admin(desk, employee, admin=not remove)
    typer.echo(f"{person.label} ({person.id}) is {'not ' if remove else ''}an HR admin.")


@app.command()
def manager(
    employees: Annotated[list[str], typer.Argument(help=f"Those who report. {_WHO}")],
    to: Annotated[
        str | None, typer.Option("--to", metavar="MANAGER", help="Their manager.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Leave them with none.")] = False,
) -> None:
    """Say to whom people report. A manager reads their attendance and decides their leave."""
    from staffdesk.hr.roles import name_manager

    if bool(to) == remove:
        raise typer.BadParameter("give either --to MANAGER or --remove.")
    with opened_desk() as desk:
        changed = name_manager(desk, employees, to)
        outcome = f"reports to {desk.identify(to).label}" if to else "has no manager"
    for person in changed:
        typer.echo(f"{person.label} ({person.id}) {outcome}.")


@app.command()
def cancel_leave(
    request: Annotated[str, typer.Argument(help="The request's id, as in `export-leave`.")],
    by: Annotated[
        str, typer.Option("--as", metavar="ID", help="The HR admin whom the audit trail names.")
    ],
    comment: Annotated[str, typer.Option(help="Why, for the audit trail.")] = "",
) -> None:
    """Cancel someone's leave, even after it has begun, and give the days back."""
    from staffdesk.clock import system_clock

    with opened_desk() as desk:
        desk.leave.revoke(desk.identify(by).id, request.upper(), comment, system_clock())
    typer.echo(f"Request {request.upper()} is cancelled.")


def export_leave(
    file: Annotated[Path, typer.Argument(help="A new .xlsx file.", dir_okay=False)],
    period: Annotated[str | None, typer.Option(help="Such as 2026-09, 2026 or 上个月.")] = None,
    chinese: Annotated[bool, typer.Option("--zh", help="Headers in Chinese.")] = False,
) -> None:
    """Write the leave requests filed here, and their audit trail, to a spreadsheet."""
    from staffdesk.clock import system_clock
    from staffdesk.errors import Invalid
    from staffdesk.hr.dates import Reading
    from staffdesk.hr.leave.export import export_requests
    from staffdesk.hr.workdays import Span

    if file.suffix.lower() != ".xlsx":
        raise Invalid("bad_file", f"The export is a workbook: name it {file.stem}.xlsx.")
    with opened_desk() as desk:
        today = system_clock().astimezone(desk.company.zone).date()
        back = Reading(desk.calendar, today, Span.month_of(today, -11).start)
        export = export_requests(
            desk, back.span(period) if period else None, "zh" if chinese else "en"
        )
    try:
        with file.open("xb") as output:
            output.write(export.xlsx)
    except OSError as error:
        raise Invalid("bad_file", f"{file} cannot be written: {error.strerror}.") from None
    typer.echo(f"Wrote {file}. Requests: {export.requests}.")


@contextmanager
def opened_desk() -> Iterator[Desk]:
    from staffdesk.hr.company import Company
    from staffdesk.hr.desk import Desk
    from staffdesk.persistence.database import Database
    from staffdesk.settings import Settings

    settings = Settings.load()
    company = Company.load(settings)
    with closing(Database.open(settings)) as database:
        yield Desk(database, company)
