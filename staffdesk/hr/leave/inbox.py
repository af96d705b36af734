"""What an approver needs in order to decide: the request, the balance, and who else is off."""

from datetime import date

from staffdesk.hr.access import Access
from staffdesk.hr.figures import Report, name_of, report, weekday
from staffdesk.hr.leave import store
from staffdesk.hr.leave.accounts import Accounts, balance_report, request_report
from staffdesk.hr.records import LeaveRequest, Person
from staffdesk.hr.workdays import Span
from staffdesk.texts import Language


def inbox(accounts: Accounts, access: Access, today: date, language: Language) -> list[Report]:
    source = accounts.source
    people = {person.id: person for person in source.reports([access.me.id])}
    if not (people or access.me.is_admin):
        return []
    with accounts.database.reading() as connection:
        pending = store.pending_requests(connection)
    if access.me.is_admin:
        others = {request.person_id for request in pending} - people.keys()
        people |= {person.id: person for person in map(source.person, others) if person}
    return [
        _record(accounts, person, request, today, language)
        for request in pending
        if (person := people.get(request.person_id)) and access.decides_for(person)
    ]


def _record(
    accounts: Accounts, person: Person, request: LeaveRequest, today: date, language: Language
) -> Report:
    tariff = accounts.tariff
    kind = tariff.kind(request.leave_type)
    balance = accounts.of(person, today).ledger.balance(kind, request.start.year)
    return request_report(tariff, request, language) | {
        "employee": report(
            id=person.id, name=name_of(person, language), department=person.department
        ),
        "start_weekday": weekday(request.start, language),
        "end_weekday": weekday(request.end, language),
        "filed_at": request.filed_at,
        "balance": balance_report(tariff, balance, language) if balance else None,
        "also_off": _also_off(accounts, person, Span(request.start, request.end), language),
    }


def _also_off(accounts: Accounts, person: Person, span: Span, language: Language) -> list[Report]:
    peers = accounts.source.reports([person.manager_id]) if person.manager_id else []
    team = {peer.id: peer for peer in peers if peer.active and peer.id != person.id}
    return [
        report(name=name_of(team[r.person_id], language), start=r.start, end=r.end, status=r.status)
        for r in sorted(accounts.requests(team, span), key=lambda request: request.start)
        if r.stands
    ]
