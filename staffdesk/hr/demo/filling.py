"""Writes the demo company into a database, and later adds the days that have passed."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from importlib.resources import files
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, select

from staffdesk.errors import Conflict
from staffdesk.hr.company import ANNUAL, IN_LIEU, Company
from staffdesk.hr.demo.history import month_of
from staffdesk.hr.demo.staff import staff
from staffdesk.hr.figures import ZERO
from staffdesk.hr.leave.entitlement import entitlement
from staffdesk.hr.records import DEMO, AttendanceDay, Person, StatedBalance
from staffdesk.hr.sql_source import SqlSource
from staffdesk.hr.workdays import DAY, Calendar, Span
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr

_MONTHS_BACK = 13
_HANDBOOKS = {"员工手册": "handbook.zh.md", "Employee Handbook": "handbook.en.md"}
_CARRY_OVER = ("E003", "E010", "E011", "E021")

Row = dict[str, Any]


def fill(database: Database, company: Company, today: date) -> None:
    """Refuses a company's own database. What has been tried out in the demo is kept."""
    with database.writing() as connection:
        if not connection.scalar(select(func.count()).where(hr.people.c.source == DEMO)):
            _found_company(connection, today)
    invented = {person.id for person in staff(today)}
    people = [person for person in SqlSource(database).everyone() if person.id in invented]
    with database.writing() as connection:
        days = hr.attendance.c
        last = connection.scalar(select(func.max(days.day)).where(days.source == DEMO))
        if last is None or last < today:
            first = max(last or date.min, Span.month_of(today, -_MONTHS_BACK).start)
            # The day of the last run was not over then.
            connection.execute(delete(hr.attendance).where(days.source == DEMO, days.day == last))
            _add_history(connection, company, people, Span(first, today))
            _add_balances(connection, company, people, today)


def _found_company(connection: Connection, today: date) -> None:
    for table in (hr.people, hr.policy_documents, hr.leave_requests):
        if connection.scalar(select(func.count()).select_from(table)):
            problem = (
                "This database holds a company's own records, so no invented ones are added."
                " `staffdesk demo` uses a database of its own."
            )
            raise Conflict("real_records", problem)
    people = staff(today)
    rows = [asdict(person) | {"source": DEMO} for person in people]
    connection.execute(insert(hr.people), [_columns(hr.people, row) for row in rows])
    keys = {
        (value.casefold(), kind): person.id
        for person in people
        for value, kind in ((person.id, "employee_no"), (person.email, "email"))
    }
    connection.execute(
        insert(hr.person_keys),
        [{"value": value, "kind": kind, "person_id": key} for (value, kind), key in keys.items()],
    )
    for name, file in _HANDBOOKS.items():
        text = (files(__package__) / file).read_text(encoding="utf-8")
        _add_handbook(connection, name, text, today)


def _add_handbook(connection: Connection, name: str, text: str, today: date) -> None:
    digest = hashlib.sha256(text.encode()).hexdigest()
    document = {"name": name, "digest": digest, "source": DEMO, "imported_on": today}
    connection.execute(insert(hr.policy_documents), document)
    sections = (section.partition("\n") for section in text.split("\n## ")[1:])
    connection.execute(
        insert(hr.policy_passages),
        [
            {"document": name, "position": n, "section": title, "text": body.strip()}
            for n, (title, _, body) in enumerate(sections)
        ],
    )


def _add_history(
    connection: Connection, company: Company, people: list[Person], span: Span
) -> None:
    calendar = Calendar(company)
    months = [
        month_of(person, month, calendar)
        for month in sorted({Span.month_of(day) for day in span.days()})
        for person in people
    ]
    days = [_day(day, span.end) for month in months for day in month.days if span.holds(day.day)]
    requests = [asdict(r) for month in months for r in month.requests if span.holds(r.start)]
    payslips = [
        asdict(slip) | {"lines": [(name, str(amount)) for name, amount in slip.lines]}
        for month in months
        if (slip := month.payslip).gross_pay and slip.month < Span.month_of(span.end).start
    ]
    _add_new(connection, hr.attendance, days)
    _add_new(connection, hr.leave_requests, requests)
    _add_new(connection, hr.payslips, payslips)


def _day(day: AttendanceDay, today: date) -> Row:
    if day.day == today:  # nobody has gone home yet
        day = day._replace(last_out=None, work_minutes=None, overtime_hours=ZERO)
        day = day._replace(early_count=0, early_minutes=0, missing_punches=0)
    leave = [(name, str(amount), unit) for name, amount, unit in day.leave]
    return day._asdict() | {"leave": leave or None}


def _add_balances(
    connection: Connection, company: Company, people: list[Person], today: date
) -> None:
    """HR's sheet of 1 January, and one of time off in lieu from when the demo began."""
    new_year, sheets = date(today.year, 1, 1), []
    first_run = not connection.scalar(select(func.count()).where(hr.balances.c.source == DEMO))
    for n, person in enumerate(people):
        earned = entitlement(company, ANNUAL, person, today) if company.in_china else Decimal(10)
        if earned is not None:
            opening = Decimal(2) if person.id in _CARRY_OVER else ZERO
            figures = (opening + earned, opening, earned, ZERO, date(today.year, 3, 31))
            sheets.append(StatedBalance(person.id, ANNUAL.zh, new_year, DEMO, "days", *figures))
        if first_run:
            hours = Decimal(16 - n % 4 * 4)
            sheets.append(StatedBalance(person.id, IN_LIEU.zh, today - DAY, DEMO, "hours", hours))
    _add_new(connection, hr.balances, [asdict(sheet) for sheet in sheets])


def _add_new(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    key = table.primary_key.columns
    present = set(map(tuple, connection.execute(select(*key))))
    names = key.keys()
    if new := [row for row in rows if tuple(row[name] for name in names) not in present]:
        connection.execute(insert(table), new)


def _columns(table: Table, row: Row) -> Row:
    return {name: value for name, value in row.items() if name in table.c}
