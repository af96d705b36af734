"""A month's attendance, of one person or of a team."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from staffdesk.hr.access import means_team
from staffdesk.hr.attendance import NO_RECORD, completed
from staffdesk.hr.figures import Report, report, sources, total
from staffdesk.hr.records import AttendanceDay, Person, Unit
from staffdesk.hr.reports.enquiry import Enquiry, by_person
from staffdesk.hr.workdays import Span

_FAULTS = (
    "late_count",
    "late_minutes",
    "early_count",
    "early_minutes",
    "missing_punches",
    "absent_days",
)


def attendance(enquiry: Enquiry, month: str | None, employee: str | None) -> Report:
    """By default this month; until its records arrive, the latest month that has some."""
    access, source = enquiry.access, enquiry.desk.source
    people = access.team() if means_team(employee) else [access.subject(employee)]
    who = report(employee=None if means_team(employee) else enquiry.name(people[0]))
    asked = span = enquiry.reading.month(month) if month else Span.month_of(enquiry.today)
    ids = [person.id for person in people]
    rows = source.attendance(ids, *span)
    reach = None if rows else last_day_on_record(enquiry, people)
    if reach and not month and reach < span.start:
        span = Span.month_of(reach)
        rows = source.attendance(ids, *span)
    if not rows:
        return who | enquiry.no_data("attendance", span, reach)

    through = max(row.day for row in rows)
    own_rows, requests = by_person(rows), by_person(enquiry.desk.accounts.requests(ids, span))
    days = {
        person: completed(
            enquiry.desk.tariff,
            person,
            Span(span.start, through),
            own_rows[person.id],
            requests[person.id],
        )
        for person in people
        if person.id in own_rows
    }
    return report(
        **who,
        month=f"{span.start:%Y-%m}",
        note=None if span == asked else enquiry.say("report.latest", month=f"{asked.start:%Y-%m}"),
        **(_one(enquiry, days[people[0]], span) if who else _team(enquiry, people, days)),
        source=sources(row.source for row in rows),
        data_through=through,
    )


def last_day_on_record(enquiry: Enquiry, people: Sequence[Person]) -> date | None:
    spans = (enquiry.desk.source.attendance_span(person.id) for person in people)
    return max((span[1] for span in spans if span), default=None)


def _one(enquiry: Enquiry, days: list[AttendanceDay], month: Span) -> Report:
    leave: dict[tuple[str, Unit], Decimal] = defaultdict(Decimal)
    calendar: dict[str, list[int]] = defaultdict(list)
    for day in days:
        for name, amount, unit in day.leave:
            leave[enquiry.desk.tariff.kind(name).name(enquiry.language), unit] += amount
        for mark in _marks(day):
            calendar[mark].append(day.day.day)
    holidays = [day.day for day in month.days() if enquiry.desk.calendar.kind(day) == "holiday"]
    return report(
        **_figures(days),
        leave=[report(type=name, amount=n, unit=unit) for (name, unit), n in leave.items()],
        trip_days=total(day.trip_days for day in days) or None,
        overtime_hours=total(day.overtime_hours for day in days),
        work_minutes=total(day.work_minutes for day in days),
        days_without_record=len(calendar.get("no_record", ())) or None,
        exceptions=[exception for day in days for exception in _exceptions(day)],
        calendar=report(**calendar, holiday=holidays),
    )


def _team(
    enquiry: Enquiry, people: list[Person], days: dict[Person, list[AttendanceDay]]
) -> Report:
    tariff = enquiry.desk.tariff
    figures = {person: _figures(own) for person, own in days.items()}
    rows = []
    for person, own in figures.items():
        leave = total(tariff.hours(t.amount, t.unit) for day in days[person] for t in day.leave)
        notable = {key: value for key, value in own.items() if value or key not in _FAULTS}
        leave_days = leave and tariff.amount(leave)
        rows.append(report(id=person.id, name=person.label, **notable, leave_days=leave_days))
    rows.sort(key=lambda row: [-row.get(key, 0) for key in ("absent_days", *_FAULTS)])
    unknown = [
        report(id=person.id, name=person.label, no_data=True)
        for person in people
        if person.active and person not in days
    ]
    return report(
        team_size=len(rows) + len(unknown),
        **{key: total(own.get(key) for own in figures.values()) for key in _FAULTS},
        **enquiry.members(rows + unknown),
    )


def _figures(days: list[AttendanceDay]) -> Report:
    columns = dict(zip(AttendanceDay._fields, zip(*days, strict=True), strict=True))
    return report(
        days_due=sum(columns["scheduled"]),
        days_present=total(columns["present_days"]),
        **{key: total(columns[key]) for key in _FAULTS},
    )


def _marks(day: AttendanceDay) -> Iterator[str]:
    if day.present_days:
        yield "present"
    if day.leave:
        yield "leave"
    elif day.source == NO_RECORD:
        yield "no_record"
    if day.trip_days:
        yield "trip"


def _exceptions(day: AttendanceDay) -> Iterator[Report]:
    if day.late_count:
        yield report(date=day.day, kind="late", minutes=day.late_minutes, time=day.first_in)
    if day.early_count:
        yield report(date=day.day, kind="early", minutes=day.early_minutes, time=day.last_out)
    if day.missing_punches:
        yield report(date=day.day, kind="missing_punch", count=day.missing_punches)
    if day.absent_days:
        yield report(date=day.day, kind="absent", days=day.absent_days)
