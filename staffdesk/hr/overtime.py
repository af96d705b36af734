"""Overtime hours, and what mainland China's rates pay for them. No I/O."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from staffdesk.hr.figures import ZERO
from staffdesk.hr.records import AttendanceDay, DayKind, OvertimeApproval, Payslip
from staffdesk.hr.workdays import Calendar, Span

MONTHLY_LIMIT = 36
RATES: dict[DayKind, Decimal] = {
    "workday": Decimal("1.5"),
    "rest_day": Decimal(2),
    "holiday": Decimal(3),
}
_PAID_HOURS_A_MONTH = Decimal("21.75") * 8


class Overtime(NamedTuple):
    day: date
    kind: DayKind
    hours: Decimal
    paid_hours: Decimal
    """The rest is taken as time off in lieu."""
    source: str


def worked(
    calendar: Calendar, rows: Sequence[AttendanceDay], approvals: Iterable[OvertimeApproval]
) -> list[Overtime]:
    """One person's overtime. What attendance credits for a day wins over what was approved."""
    credited = {row.day for row in rows if row.overtime_hours is not None}
    spells = [
        Overtime(
            row.day,
            row.overtime_kind or calendar.kind(row.day),
            hours,
            hours if row.overtime_paid_hours is None else row.overtime_paid_hours,
            row.source,
        )
        for row in rows
        if (hours := row.overtime_hours)
    ]
    spells += [
        Overtime(
            approval.day,
            approval.kind or calendar.kind(approval.day),
            approval.hours,
            ZERO if approval.paid is False else approval.hours,
            approval.source,
        )
        for approval in approvals
        if approval.status == "approved"
        and credited.isdisjoint(Span(approval.day, approval.last_day or approval.day).days())
    ]
    return sorted(spells)


def monthly_wage(payslips: Sequence[Payslip], month: date, column: str | None) -> Decimal | None:
    """From that month's payslip, or the last one before it. `payslips` are oldest first."""
    payslip = next((slip for slip in reversed(payslips) if slip.month <= month), None)
    return dict(payslip.lines).get(column or "", payslip.wage) if payslip else None


def hourly_wage(monthly: Decimal) -> Decimal:
    return _cents(monthly / _PAID_HOURS_A_MONTH)


def pay_due(monthly: Decimal, spells: Iterable[Overtime]) -> Decimal:
    """Rounded once, at the end."""
    weighed = sum((spell.paid_hours * RATES[spell.kind] for spell in spells), ZERO)
    return _cents(monthly * weighed / _PAID_HOURS_A_MONTH)


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
