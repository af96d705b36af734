"""A source's days, completed by the calendar and by approved leave. No I/O.

The source's own figures stand: flexible hours make them impossible to recompute from times. They
give way only to leave that the source cannot have known of.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from staffdesk.hr.figures import ZERO
from staffdesk.hr.leave.charges import Charge, Tariff, halves
from staffdesk.hr.records import FILED_HERE, AttendanceDay, LeaveRequest, LeaveTaken, Person
from staffdesk.hr.workdays import Span

NO_RECORD = ""
"""The source of a workday of which no source says anything."""
_ONE = Decimal(1)


def completed(
    tariff: Tariff,
    person: Person,
    span: Span,
    rows: Sequence[AttendanceDay],
    requests: Iterable[LeaveRequest],
) -> list[AttendanceDay]:
    """The days of `span` in order, each with `scheduled` and, given a record, `present_days`."""
    leave: dict[date, list[Charge]] = defaultdict(list)
    for charge in tariff.counted_once((r for r in requests if r.status == "approved"), rows):
        leave[charge.day].append(charge)
    employed = Span(person.hired_on or date.min, person.left_on or date.max)
    recorded = {row.day: row for row in rows}
    days = []
    for day in span.days():
        row = recorded.get(day)
        if row is None or row.scheduled is None:
            due = employed.holds(day) and tariff.calendar.is_workday(day)
            if row is None and not due:
                continue
            row = (row or AttendanceDay(person.id, day, NO_RECORD))._replace(scheduled=due)
        bare = row.present_days is None
        if bare and row.source != NO_RECORD:
            punched = row.first_in or row.last_out or row.work_minutes
            row = row._replace(present_days=_ONE if punched else ZERO)
        days.append(_with_leave(tariff, row, leave[day], bare) if day in leave else row)
    return days


def _with_leave(
    tariff: Tariff, row: AttendanceDay, charges: list[Charge], bare: bool
) -> AttendanceDay:
    """`bare` is for a row of punches alone, whose source has weighed no leave at all."""
    unseen = [c for c in charges if bare or (c.source == FILED_HERE and not c.in_attendance)]
    taken = row.leave + tuple(
        LeaveTaken(c.kind.zh, tariff.amount(c.hours, c.unit), c.unit)
        for c in unseen
        if not c.in_attendance
    )
    row = row._replace(leave=taken)
    if not unseen:
        return row
    hours = sum((charge.hours for charge in unseen), ZERO)
    off = min(tariff.amount(hours), _ONE)
    covered = {h for c in unseen for h in (halves(c.request, c.day) if c.request else ("am", "pm"))}
    # Leave in hours has no time of day, so it excuses no more than its own length.
    excused = hours * 60 if all(charge.unit == "hours" for charge in unseen) else 24 * 60
    if row.present_days:
        row = row._replace(present_days=min(row.present_days, _ONE - off))
    if row.absent_days:
        row = row._replace(absent_days=max(row.absent_days - off, ZERO))
    if row.late_count and "am" in covered and (row.late_minutes or 0) <= excused:
        excused -= row.late_minutes or 0
        row = row._replace(late_count=0, late_minutes=0)
    if row.early_count and "pm" in covered and (row.early_minutes or 0) <= excused:
        row = row._replace(early_count=0, early_minutes=0)
    return row._replace(missing_punches=0) if row.missing_punches and off == _ONE else row
