"""What leave costs, day by day, with each absence counted once whoever reports it.

Amounts are hours: a day is an exact number of hours, but an hour is not always an exact part of
a day.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from staffdesk.hr.company import Company, LeaveType
from staffdesk.hr.figures import ZERO, rounded
from staffdesk.hr.records import FILED_HERE, AttendanceDay, Half, LeaveRequest, Unit
from staffdesk.hr.workdays import Calendar, Span

_HALVES: frozenset[Half] = frozenset({"am", "pm"})


class Charge(NamedTuple):
    day: date
    kind: LeaveType
    hours: Decimal
    unit: Unit
    """In which the source gave it."""
    source: str
    request: LeaveRequest | None = None
    """None where it is known from attendance alone."""
    in_attendance: bool = False

    @property
    def pending(self) -> bool:
        return bool(self.request and self.request.status == "pending" and not self.in_attendance)


def halves(request: LeaveRequest, day: date) -> frozenset[Half]:
    """The halves of `day` that the request covers."""
    covered = _HALVES if request.start <= day <= request.end else frozenset()
    if day == request.start and request.start_half == "pm":
        covered -= {"am"}
    if day == request.end and request.end_half == "am":
        covered -= {"pm"}
    return covered


@dataclass(frozen=True)
class Tariff:
    company: Company
    calendar: Calendar

    def kind(self, name: str) -> LeaveType:
        """A type that only an export knows is one with no balance."""
        return self.company.leave_type(name) or LeaveType.model_construct(zh=name, en=name)

    def hours(self, amount: Decimal, unit: Unit) -> Decimal:
        return amount if unit == "hours" else amount * self.company.hours_per_day

    def amount(self, hours: Decimal, unit: Unit = "days") -> Decimal:
        return rounded(hours if unit == "hours" else hours / self.company.hours_per_day)

    def days(self, request: LeaveRequest) -> Decimal:
        return self.amount(sum((charge.hours for charge in self.charges(request)), ZERO))

    def charges(self, request: LeaveRequest) -> list[Charge]:
        """Its working days. Where another system has stated the length, that is spread on them."""
        half_day = self.company.hours_per_day / 2
        span = Span(request.start, request.end)
        covered = {day: len(halves(request, day)) * half_day for day in span.days()}
        costs = {day: hours for day, hours in covered.items() if self.calendar.is_workday(day)}
        if request.amount is not None:
            stated = self.hours(request.amount, request.unit)
            # More than the working days hold: shift work, or leave that counts calendar days.
            costs = _spread(stated, costs if stated <= sum(costs.values()) else covered)
        kind = self.kind(request.leave_type)
        return [
            Charge(day, kind, hours, request.unit, request.source, request)
            for day, hours in costs.items()
            if hours
        ]

    def counted_once(
        self, requests: Iterable[LeaveRequest], attendance: Iterable[AttendanceDay]
    ) -> list[Charge]:
        """One person's standing leave, in order of days, from every source that tells of it."""
        by_day: dict[date, list[Charge]] = defaultdict(list)
        standing = (request for request in requests if request.stands)
        for request in sorted(standing, key=lambda r: (r.status, r.source != FILED_HERE, r.id)):
            for charge in self.charges(request):
                if not any(_same_absence(charge, other) for other in by_day[charge.day]):
                    by_day[charge.day].append(charge)
        for row in attendance:
            if row.leave:
                by_day[row.day] = self._as_attended(row, by_day[row.day])
        return [charge for day in sorted(by_day) for charge in by_day[day]]

    def _as_attended(self, row: AttendanceDay, requested: list[Charge]) -> list[Charge]:
        """Attendance says what was taken. Leave filed here that it does not show is added."""
        charges = []
        for name, amount, unit in row.leave:
            kind = self.kind(name)
            # The other system's own request explains its attendance, if there is one.
            alike = sorted((c for c in requested if c.kind == kind), key=_filed_here)
            request = alike[0].request if alike else None
            hours = self.hours(amount, unit)
            charges.append(Charge(row.day, kind, hours, unit, row.source, request, True))
        for own in filter(_filed_here, requested):
            shown = [c for c in charges if c.in_attendance and c.request is own.request]
            room = self.company.hours_per_day - sum(charge.hours for charge in charges)
            if not shown and room > 0:
                charges.append(own._replace(hours=min(own.hours, room)))
        return charges


def _filed_here(charge: Charge) -> bool:
    return charge.source == FILED_HERE


def _same_absence(one: Charge, other: Charge) -> bool:
    return bool(
        one.source != other.source
        and one.request
        and other.request
        and halves(one.request, one.day) & halves(other.request, other.day)
    )


def _spread(hours: Decimal, room: dict[date, Decimal]) -> dict[date, Decimal]:
    """Fills the days in order. The last takes whatever is left."""
    shares = {}
    for position, (day, fits) in enumerate(room.items(), start=1):
        shares[day] = hours if position == len(room) else min(hours, fits)
        hours -= shares[day]
    return shares
