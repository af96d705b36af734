"""A year's balances and requests, of one person or of a team."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from staffdesk.hr.access import means_team
from staffdesk.hr.company import LeaveType
from staffdesk.hr.figures import Report, report, sources
from staffdesk.hr.leave.accounts import balance_report, request_report
from staffdesk.hr.leave.ledger import Ledger
from staffdesk.hr.records import LeaveRequest
from staffdesk.hr.reports.enquiry import MEMBERS_SHOWN, Enquiry
from staffdesk.hr.workdays import Span

_REQUESTS_SHOWN = 12
_REMARK_SHOWN = 60


def leave(enquiry: Enquiry, year: str | None, employee: str | None) -> Report:
    number = enquiry.reading.year(year) if year else enquiry.today.year
    if means_team(employee):
        return _team(enquiry, number)
    person, tariff = enquiry.access.subject(employee), enquiry.desk.tariff
    account = enquiry.desk.accounts.of(person, enquiry.today)
    ledger, span = account.ledger, Span.year(number)

    taken: dict[LeaveType, Decimal] = defaultdict(Decimal)
    charges = [charge for charge in ledger.charges if span.holds(charge.day)]
    for charge in charges:
        if not charge.pending:
            taken[charge.kind] += charge.hours
    stated = (tariff.kind(sheet.leave_type) for sheet in ledger.stated)
    kinds = dict.fromkeys((*tariff.company.leave_types, *stated))
    balances = {kind: found for kind in kinds if (found := ledger.balance(kind, number))}
    notes = [note for kind in kinds if (note := _note(enquiry, ledger, kind, number))]

    # Asked with no year, "my requests" includes those for the New Year that is coming.
    listed = span if year else Span(span.start, date.max)
    requests = [
        request
        for request in account.requests
        if listed.touches(Span(request.start, request.end))
        or (not year and request.status == "pending")
    ]
    requests.sort(key=lambda request: (request.status == "pending", request.start), reverse=True)
    sheets = [balance.stated for balance in balances.values() if balance.stated]
    reach = [*(sheet.as_of for sheet in sheets), *(account.attendance_span or ())]
    return report(
        employee=enquiry.name(person),
        year=number,
        balances=[balance_report(tariff, b, enquiry.language) for b in balances.values()],
        note=" ".join(notes),
        other_leave_taken=[
            report(type=kind.name(enquiry.language), days=tariff.amount(hours))
            for kind, hours in taken.items()
            if kind not in balances
        ],
        requests=[_request(enquiry, request) for request in requests[:_REQUESTS_SHOWN]],
        requests_not_shown=len(requests[_REQUESTS_SHOWN:]) or None,
        source=sources([*(s.source for s in sheets), *(c.source for c in charges)]) or "computed",
        data_through=max(reach, default=enquiry.today),
    )


def _note(enquiry: Enquiry, ledger: Ledger, kind: LeaveType, year: int) -> str | None:
    """Says where a yearly balance does not come from the company's own sheet for that year."""
    sheet, name = ledger.last_stated(kind, year), kind.name(enquiry.language)
    if kind.balance != "yearly" or (sheet and sheet.as_of.year == year):
        return None
    note = enquiry.say(
        f"leave.{'computed' if ledger.balance(kind, year) else 'unknown'}", type=name
    )
    if sheet:
        unit = enquiry.say(f"leave.{sheet.unit}")
        note += enquiry.say("leave.last_stated", day=sheet.as_of, left=sheet.remaining, unit=unit)
    return note


def _request(enquiry: Enquiry, request: LeaveRequest) -> Report:
    shown = request_report(enquiry.desk.tariff, request, enquiry.language)
    for key in ("reason", "comment"):
        if len(shown.get(key, "")) > _REMARK_SHOWN:
            shown[key] = shown[key][:_REMARK_SHOWN] + "…"
    return shown


def _team(enquiry: Enquiry, year: int) -> Report:
    """Who is off when: this year, from today on."""
    team = {person.id: person for person in enquiry.access.team() if person.active}
    span = Span(enquiry.today, date.max) if year == enquiry.today.year else Span.year(year)
    requests = [r for r in enquiry.desk.accounts.requests(team, span) if r.stands]
    requests.sort(key=lambda request: request.start)
    return report(
        team_size=len(team),
        requests_from=span.start,
        request_count=len(requests),
        requests=[
            {"name": team[request.person_id].label} | _request(enquiry, request)
            for request in requests[:MEMBERS_SHOWN]
        ],
        source=sources(request.source for request in requests),
        data_through=enquiry.today,
    )
