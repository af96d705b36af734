"""What an HR source hands over. `None` always means that the source does not say, never zero."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, NamedTuple

Unit = Literal["days", "hours"]
Half = Literal["am", "pm"]
DayKind = Literal["workday", "rest_day", "holiday"]
"""Only a statutory day is a `holiday`; the other days of a long break are rest days."""
Status = Literal["pending", "approved", "rejected", "cancelled", "amended"]
KeyKind = Literal["employee_no", "dingtalk", "wecom", "email", "clock", "id_card"]
"""An `id_card` is stored only as a keyed hash."""

FILED_HERE = "staffdesk"
"""The source of leave that was requested through the assistant."""
DEMO = "demo"


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    alias: str = ""
    employee_no: str | None = None
    department: str = ""
    title: str = ""
    email: str = ""
    phone: str = ""
    manager_id: str | None = None
    hired_on: date | None = None
    career_started_on: date | None = None
    left_on: date | None = None
    active: bool = True
    """False for a leaver."""
    is_admin: bool = False

    @property
    def label(self) -> str:
        """A time clock knows people by number alone."""
        return self.name or self.id


class LeaveTaken(NamedTuple):
    leave_type: str
    amount: Decimal
    unit: Unit


class AttendanceDay(NamedTuple):
    """One source's own figures for one day. A tuple, since a team's month is thousands of them."""

    person_id: str
    day: date
    source: str
    scheduled: bool | None = None
    present_days: Decimal | None = None
    first_in: str | None = None
    last_out: str | None = None
    work_minutes: int | None = None
    late_count: int | None = None
    late_minutes: int | None = None
    early_count: int | None = None
    early_minutes: int | None = None
    missing_punches: int | None = None
    absent_days: Decimal | None = None
    trip_days: Decimal | None = None
    overtime_hours: Decimal | None = None
    overtime_paid_hours: Decimal | None = None
    overtime_kind: DayKind | None = None
    leave: tuple[LeaveTaken, ...] = ()


@dataclass(frozen=True)
class OvertimeApproval:
    id: str
    person_id: str
    source: str
    day: date
    hours: Decimal
    status: Status
    last_day: date | None = None
    kind: DayKind | None = None
    paid: bool | None = None
    number: str | None = None


@dataclass(frozen=True)
class LeaveRequest:
    id: str
    person_id: str
    source: str
    leave_type: str
    start: date
    end: date
    status: Status
    start_half: Half = "am"
    end_half: Half = "pm"
    amount: Decimal | None = None
    unit: Unit = "days"
    reason: str = ""
    filed_at: datetime | None = None
    decided_by: str | None = None
    decided_at: datetime | None = None
    comment: str = ""
    number: str | None = None

    @property
    def stands(self) -> bool:
        return self.status in ("pending", "approved")


@dataclass(frozen=True)
class StatedBalance:
    """A balance as the company's own sheet gives it at the end of the day `as_of`."""

    person_id: str
    leave_type: str
    as_of: date
    source: str
    unit: Unit
    remaining: Decimal
    opening: Decimal | None = None
    earned: Decimal | None = None
    taken: Decimal | None = None
    opening_expires_on: date | None = None


@dataclass(frozen=True)
class Payslip:
    person_id: str
    month: date
    """The first day of the month in which it was earned."""
    source: str
    gross_pay: Decimal | None
    net_pay: Decimal | None
    lines: tuple[tuple[str, Decimal], ...]
    wage: Decimal | None = None
    """The monthly wage on which overtime is paid, where the source knows it."""


@dataclass(frozen=True)
class Passage:
    document: str
    section: str
    page: int | None
    text: str
