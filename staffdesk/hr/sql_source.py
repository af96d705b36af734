"""The default HR source: the tables that imports and the demo company fill."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from datetime import date
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, Table, bindparam, func, or_, select

from staffdesk.clock import Clock, system_clock
from staffdesk.hr.records import (
    FILED_HERE,
    AttendanceDay,
    LeaveRequest,
    LeaveTaken,
    OvertimeApproval,
    Payslip,
    Person,
    StatedBalance,
)
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr


def select_as(record: type, table: Table) -> Select[Any]:
    """The columns that are named as the fields of a dataclass."""
    return select(*(table.c[field.name] for field in fields(record)))


def in_batches(person_ids: Collection[str]) -> Iterator[list[str]]:
    """Databases limit the parameters of one statement."""
    ids = list(person_ids)
    return (ids[at : at + 5000] for at in range(0, len(ids), 5000))


_ID = bindparam("id", type_=hr.people.c.id.type)
_IDS = bindparam("ids", expanding=True, type_=hr.people.c.id.type)
_START, _END = bindparam("start"), bindparam("end")

_PERSON = select(hr.people).where(hr.people.c.id == _ID)
_REPORTS = select(hr.people).where(hr.people.c.manager_id.in_(_IDS))
_DAYS = select(*(hr.attendance.c[field] for field in AttendanceDay._fields))
_ATTENDANCE = _DAYS.where(
    hr.attendance.c.person_id.in_(_IDS), hr.attendance.c.day.between(_START, _END)
)
_ON_LEAVE = _DAYS.where(hr.attendance.c.person_id == _ID, hr.attendance.c.leave.is_not(None))
# Apart, each is one step into the index; together they would read all of the person's days.
_SPAN = select(
    *(
        select(end(hr.attendance.c.day)).where(hr.attendance.c.person_id == _ID).scalar_subquery()
        for end in (func.min, func.max)
    )
)
_OVERTIME = select_as(OvertimeApproval, hr.overtime_approvals).where(
    hr.overtime_approvals.c.person_id.in_(_IDS), hr.overtime_approvals.c.day.between(_START, _END)
)
_REQUESTS = select_as(LeaveRequest, hr.leave_requests).where(
    hr.leave_requests.c.person_id.in_(_IDS),
    hr.leave_requests.c.end >= _START,
    hr.leave_requests.c.start <= _END,
    hr.leave_requests.c.source != FILED_HERE,
)
_BALANCES = select_as(StatedBalance, hr.balances).where(hr.balances.c.person_id == _ID)
_PAYSLIPS = select_as(Payslip, hr.payslips).where(hr.payslips.c.person_id == _ID)


class SqlSource:
    def __init__(self, database: Database, clock: Clock = system_clock) -> None:
        """The date on `clock` decides whether someone's last day has passed."""
        self._database = database
        self._clock = clock

    def person(self, person_id: str) -> Person | None:
        return next((self._person(row) for row in self._rows(_PERSON, id=person_id)), None)

    def people_called(self, key_or_name: str) -> list[Person]:
        people, keys = hr.people.c, hr.person_keys.c
        folded = key_or_name.casefold()
        keyed = select(keys.person_id).where(keys.value == folded, keys.kind != "id_card")
        spellings = {key_or_name, folded, key_or_name.upper(), key_or_name.title()}
        return (
            self._people(people.id.in_(spellings) | people.employee_no.in_(spellings))
            or self._people(people.id.in_(keyed))
            or self._people(people.name.in_(spellings) | people.alias.in_(spellings))
        )

    def search_people(self, text: str, limit: int) -> list[Person]:
        people = hr.people.c
        # One lower() and one LIKE a row cost half as much as four of each.
        line = people.name + "\n" + people.alias + "\n" + people.department + "\n" + people.title
        present = ~people.has_left & or_(
            people.left_on.is_(None), people.left_on >= self._clock().date()
        )
        return self._people(present & line.icontains(text, autoescape=True), limit)

    def reports(self, manager_ids: Collection[str]) -> list[Person]:
        return [self._person(row) for row in self._rows_of(_REPORTS, manager_ids)]

    def everyone(self) -> list[Person]:
        """For administration; no part of `HRSource`."""
        return self._people(hr.people.c.id.is_not(None))

    def attendance(
        self, person_ids: Collection[str], start: date, end: date
    ) -> list[AttendanceDay]:
        return [_day(row) for row in self._rows_of(_ATTENDANCE, person_ids, start=start, end=end)]

    def attendance_span(self, person_id: str) -> tuple[date, date] | None:
        first, last = self._rows(_SPAN, id=person_id)[0]
        return (first, last) if first else None

    def overtime_approvals(
        self, person_ids: Collection[str], start: date, end: date
    ) -> list[OvertimeApproval]:
        rows = self._rows_of(_OVERTIME, person_ids, start=start, end=end)
        return [OvertimeApproval(**row._asdict()) for row in rows]

    def leave_requests(
        self, person_ids: Collection[str], start: date, end: date
    ) -> list[LeaveRequest]:
        rows = self._rows_of(_REQUESTS, person_ids, start=start, end=end)
        return [LeaveRequest(**row._asdict()) for row in rows]

    def days_on_leave(self, person_id: str) -> list[AttendanceDay]:
        return [_day(row) for row in self._rows(_ON_LEAVE, id=person_id)]

    def balances(self, person_id: str) -> list[StatedBalance]:
        return [StatedBalance(**row._asdict()) for row in self._rows(_BALANCES, id=person_id)]

    def payslips(self, person_id: str) -> list[Payslip]:
        return [
            Payslip(**row._asdict() | {"lines": tuple((n, Decimal(a)) for n, a in row.lines)})
            for row in self._rows(_PAYSLIPS, id=person_id)
        ]

    def _people(self, condition: ColumnElement[bool], limit: int | None = None) -> list[Person]:
        query = select(hr.people).where(condition).order_by(hr.people.c.id).limit(limit)
        return [self._person(row) for row in self._rows(query)]

    def _person(self, row: Row[Any]) -> Person:
        values = row._asdict()
        del values["source"]
        left = values.pop("has_left") or (row.left_on and row.left_on < self._clock().date())
        return Person(**values, active=not left)

    def _rows(self, query: Select[Any], **values: object) -> Sequence[Row[Any]]:
        with self._database.reading() as connection:
            return connection.execute(query, values).all()

    def _rows_of(
        self, query: Select[Any], person_ids: Collection[str], **values: object
    ) -> Iterator[Row[Any]]:
        for ids in in_batches(person_ids):
            yield from self._rows(query, ids=ids, **values)


def _day(row: Row[Any]) -> AttendanceDay:
    *figures, leave = row
    taken = tuple(LeaveTaken(name, Decimal(amount), unit) for name, amount, unit in leave or ())
    return AttendanceDay._make((*figures, taken))
