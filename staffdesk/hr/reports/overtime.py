"""A month's overtime. Only its owner is told what it pays."""

from collections.abc import Sequence

from staffdesk.hr.access import means_team
from staffdesk.hr.figures import ZERO, Report, report, sources, total
from staffdesk.hr.overtime import (
    MONTHLY_LIMIT,
    RATES,
    Overtime,
    hourly_wage,
    monthly_wage,
    pay_due,
    worked,
)
from staffdesk.hr.records import AttendanceDay, OvertimeApproval, Person
from staffdesk.hr.reports.attendance import last_day_on_record
from staffdesk.hr.reports.enquiry import Enquiry, by_person
from staffdesk.hr.workdays import DAY, Span


def overtime(enquiry: Enquiry, month: str | None, employee: str | None) -> Report:
    """By default this month; until its records arrive, the latest month that has some."""
    access = enquiry.access
    people = access.team() if means_team(employee) else [access.subject(employee)]
    who = report(employee=None if means_team(employee) else enquiry.name(people[0]))
    asked = span = enquiry.reading.month(month) if month else Span.month_of(enquiry.today)
    rows, approvals = _records(enquiry, people, span)
    if not (rows or approvals):
        ids, recently = [person.id for person in people], enquiry.today - 366 * DAY
        lately = enquiry.desk.source.overtime_approvals(ids, recently, enquiry.today)
        ends = (last_day_on_record(enquiry, people), *(approval.day for approval in lately))
        reach = max(filter(None, ends), default=None)
        if reach and not month and reach < span.start:
            rows, approvals = _records(enquiry, people, span := Span.month_of(reach))
        if not (rows or approvals):
            return who | enquiry.no_data("overtime", asked, reach)

    own_rows, own_approvals = by_person(rows), by_person(approvals)
    spells = {
        person: worked(enquiry.desk.calendar, own_rows[person.id], own_approvals[person.id])
        for person in people
    }
    records: list[AttendanceDay | OvertimeApproval] = [*rows, *approvals]
    notes = [] if span == asked else [enquiry.say("report.latest", month=f"{asked.start:%Y-%m}")]
    if who:
        figures = _one(enquiry, people[0], span, spells[people[0]], approvals, notes)
    else:
        figures = _team(enquiry, spells)
    return report(
        **who,
        month=f"{span.start:%Y-%m}",
        **figures,
        note=" ".join(notes),
        source=sources(record.source for record in records),
        data_through=max(record.day for record in records),
    )


def _records(
    enquiry: Enquiry, people: list[Person], span: Span
) -> tuple[Sequence[AttendanceDay], Sequence[OvertimeApproval]]:
    source, ids = enquiry.desk.source, [person.id for person in people]
    rows = [row for row in source.attendance(ids, *span) if row.overtime_hours is not None]
    return rows, source.overtime_approvals(ids, *span)


def _one(
    enquiry: Enquiry,
    person: Person,
    month: Span,
    spells: list[Overtime],
    approvals: Sequence[OvertimeApproval],
    notes: list[str],
) -> Report:
    company, hours = enquiry.desk.company, _hours(enquiry, spells)
    if hours.get("over_limit"):
        notes.append(enquiry.say("overtime.over_limit", limit=MONTHLY_LIMIT))
    pay = {}
    if person.id == enquiry.access.me.id:
        wage = monthly_wage(enquiry.access.payslips(), month.start, company.wage_column)
        if wage and company.in_china:
            due, hourly = pay_due(wage, spells), hourly_wage(wage)
            pay = report(pay_due=due, currency=company.currency, hourly_wage=hourly)
        elif spells:
            notes.append(enquiry.say("overtime.pay_unknown"))
    approved = total(a.hours for a in approvals if a.status == "approved")
    return report(
        **hours,
        **pay,
        **{f"{kind}_hours": sum(s.hours for s in spells if s.kind == kind) for kind in RATES},
        in_lieu_hours=sum(max(spell.hours - spell.paid_hours, ZERO) for spell in spells),
        approved_hours=approved if approved != hours["overtime_hours"] else None,
        pending_hours=total(a.hours for a in approvals if a.status == "pending"),
        days=[report(date=spell.day, kind=spell.kind, hours=spell.hours) for spell in spells],
    )


def _team(enquiry: Enquiry, spells: dict[Person, list[Overtime]]) -> Report:
    rows = [
        report(id=person.id, name=person.label, **_hours(enquiry, own))
        for person, own in spells.items()
        if own
    ]
    rows.sort(key=lambda row: -row["overtime_hours"])
    return report(
        team_size=sum(person.active or bool(own) for person, own in spells.items()),
        overtime_hours=sum(row["overtime_hours"] for row in rows),
        **enquiry.members(rows),
    )


def _hours(enquiry: Enquiry, spells: list[Overtime]) -> Report:
    hours = sum(spell.hours for spell in spells)
    over_limit = enquiry.desk.company.in_china and hours > MONTHLY_LIMIT
    return report(overtime_hours=hours, over_limit=over_limit or None)
