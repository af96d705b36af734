"""The default HR source: the tables that imports and the demo company fill."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, replace
from datetime import date
from decimal import Decimal
from itertools import batched
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Date,
    Executable,
    Row,
    Select,
    Table,
    and_,
    bindparam,
    func,
    select,
)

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

_Row = Row[*tuple[Any, ...]]


def select_as(record: type, table: Table) -> Select[*tuple[Any, ...]]:
    """The columns that are named as the fields of a dataclass."""
    return select(*(table.c[field.name] for field in fields(record)))


def in_batches(person_ids: Collection[str]) -> Iterator[tuple[str, ...]]:
    """Databases limit the parameters of one statement."""
    return batched(person_ids, 5000, strict=False)


_ID = bindparam("id", type_=hr.people.c.id.type)
_IDS = bindparam("ids", expanding=True, type_=hr.people.c.id.type)
_START, _END = bindparam("start", type_=Date), bindparam("end", type_=Date)

_STAFF, _KEYS = hr.people.c, hr.person_keys.c
_EVERYONE = select(hr.people).order_by(_STAFF.id)
_PERSON = _EVERYONE.where(_STAFF.id == _ID)
_WITH_IDS = _EVERYONE.where(_STAFF.id.in_(_IDS))
_REPORTS = _EVERYONE.where(_STAFF.manager_id.in_(_IDS))
_SPELLINGS = bindparam("spellings", expanding=True, type_=_STAFF.name.type)
_KEYED = select(_KEYS.person_id).where(_KEYS.value.in_(_SPELLINGS), _KEYS.kind != "id_card")
_CALLED = (
    _EVERYONE.where(_STAFF.id.in_(_SPELLINGS) | _STAFF.employee_no.in_(_SPELLINGS)),
    _EVERYONE.where(_STAFF.id.in_(_KEYED)),
    _EVERYONE.where(_STAFF.name.in_(_SPELLINGS) | _STAFF.alias.in_(_SPELLINGS)),
)
_LINE = _STAFF.name + "\n" + _STAFF.alias + "\n" + _STAFF.department + "\n" + _STAFF.title
_NUMBER = func.coalesce(_STAFF.employee_no, "")
_DETAILS = _LINE + "\n" + _STAFF.id + "\n" + _NUMBER + "\n" + _STAFF.email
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
REQUESTS_IN_RANGE = and_(
    hr.leave_requests.c.person_id.in_(_IDS),
    hr.leave_requests.c.end >= _START,
    hr.leave_requests.c.start <= _END,
)
_REQUESTS = select_as(LeaveRequest, hr.leave_requests).where(
    REQUESTS_IN_RANGE, hr.leave_requests.c.source != FILED_HERE
)
_BALANCES = select_as(StatedBalance, hr.balances).where(hr.balances.c.person_id == _ID)
_PAYSLIPS = select_as(Payslip, hr.payslips).where(hr.payslips.c.person_id == _ID)


class SqlSource:
    def __init__(self, database: Database, clock: Clock = system_clock) -> None:
        """The date on `clock` decides whether someone's last day has passed."""
        self._database = database
        self._clock = clock

    def person(self, person_id: str) -> Person | None:
        return next(iter(self._people(_PERSON, id=person_id)), None)

    def people_called(self, key_or_name: str) -> list[Person]:
        spellings = [key_or_name, key_or_name.casefold(), key_or_name.upper(), key_or_name.title()]
        answers = (self._people(query, spellings=spellings) for query in _CALLED)
        return next(filter(None, answers), [])

    def search_people(self, text: str, limit: int) -> list[Person]:
        words = (_LINE.icontains(word, autoescape=True) for word in text.split())
        query = select(hr.people).where(*words, self._present())
        return self._people(query.order_by(_STAFF.department, _STAFF.id).limit(limit))

    def reports(self, manager_ids: Collection[str]) -> list[Person]:
        return [self._person(row) for row in self._rows_of(_REPORTS, manager_ids)]

    def everyone(self) -> list[Person]:
        """For administration; no part of `HRSource`."""
        return self._people(_EVERYONE)

    def roster(self, text: str, leavers: bool, start: int, size: int) -> tuple[list[Person], int]:
        """One page of those whose details hold every word of `text`, and the number of them all."""
        wanted = [_DETAILS.icontains(word, autoescape=True) for word in text.split()]
        wanted += [] if leavers else [self._present()]
        total = self._rows(select(func.count()).select_from(hr.people).where(*wanted))[0][0]
        return self._people(_EVERYONE.where(*wanted).offset(start).limit(size)), total

    def with_ids(self, person_ids: Collection[str]) -> list[Person]:
        return [self._person(row) for row in self._rows_of(_WITH_IDS, person_ids)]

    def managers_among(self, person_ids: Collection[str]) -> set[str]:
        above = select(_STAFF.manager_id).where(_STAFF.manager_id.in_(_IDS), self._present())
        return {row.manager_id for row in self._rows_of(above.distinct(), person_ids)}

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
        return [OvertimeApproval(*row) for row in rows]

    def leave_requests(
        self, person_ids: Collection[str], start: date, end: date
    ) -> list[LeaveRequest]:
        rows = self._rows_of(_REQUESTS, person_ids, start=start, end=end)
        return [LeaveRequest(*row) for row in rows]

    def days_on_leave(self, person_id: str) -> list[AttendanceDay]:
        return [_day(row) for row in self._rows(_ON_LEAVE, id=person_id)]

    def balances(self, person_id: str) -> list[StatedBalance]:
        return [StatedBalance(*row) for row in self._rows(_BALANCES, id=person_id)]

    def payslips(self, person_id: str) -> list[Payslip]:
        return [
            replace(Payslip(*row), lines=tuple((n, Decimal(amount)) for n, amount in row.lines))
            for row in self._rows(_PAYSLIPS, id=person_id)
        ]

    def _present(self) -> ColumnElement[bool]:
        stays = _STAFF.left_on.is_(None) | (_STAFF.left_on >= self._clock().date())
        return ~_STAFF.has_left & stays

    def _people(self, query: Executable, **values: object) -> list[Person]:
        return [self._person(row) for row in self._rows(query, **values)]

    def _person(self, row: _Row) -> Person:
        values = row._asdict()
        del values["source"]
        left = values.pop("has_left") or (row.left_on and row.left_on < self._clock().date())
        return Person(**values, active=not left)

    def _rows(self, query: Executable, **values: object) -> Sequence[_Row]:
        with self._database.reading() as connection:
            return connection.execute(query, values).all()

    def _rows_of(
        self, query: Executable, person_ids: Collection[str], **values: object
    ) -> Iterator[_Row]:
        for ids in in_batches(person_ids):
            yield from self._rows(query, ids=ids, **values)


def _day(row: _Row) -> AttendanceDay:
    *figures, leave = row
    taken = tuple(LeaveTaken(name, Decimal(amount), unit) for name, amount, unit in leave or ())
    return AttendanceDay._make((*figures, taken))
