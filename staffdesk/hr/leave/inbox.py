"""What an approver needs in order to decide: the request, the balance, and who else is off."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from staffdesk.hr.access import Access
from staffdesk.hr.figures import Report, name_of, report, weekday
from staffdesk.hr.leave import store
from staffdesk.hr.leave.accounts import ALWAYS, Account, Accounts, balance_report, request_report
from staffdesk.hr.records import LeaveRequest, Person
from staffdesk.hr.source import Directory
from staffdesk.hr.sql_source import SqlSource
from staffdesk.hr.workdays import Span
from staffdesk.texts import Language


def inbox(accounts: Accounts, access: Access, today: date, language: Language) -> list[Report]:
    pending, people = _waiting_for(accounts, access)
    if not pending:
        return []
    theirs = defaultdict(list)
    for request in accounts.requests(people, ALWAYS):
        theirs[request.person_id].append(request)
    held = {key: accounts.of(person, today, theirs[key]) for key, person in people.items()}

    managers = {person.manager_id for person in people.values() if person.manager_id}
    peers = {peer.id: peer for peer in accounts.source.reports(managers) if peer.active}
    span = Span(min(request.start for request in pending), max(request.end for request in pending))
    nearby = sorted(accounts.requests(peers, span), key=lambda request: request.start)
    absences = [(peers[request.person_id], request) for request in nearby if request.stands]
    return [_record(held[request.person_id], request, absences, language) for request in pending]


def _waiting_for(
    accounts: Accounts, access: Access
) -> tuple[list[LeaveRequest], dict[str, Person]]:
    """The requests, and those who made them."""
    source = accounts.source
    people = {person.id: person for person in source.reports([access.me.id])}
    if not (people or access.me.is_admin):
        return [], {}
    with accounts.database.reading() as connection:
        pending = store.pending_requests(connection)
    asking = {request.person_id for request in pending}
    if access.me.is_admin:  # who stands in for a missing manager
        others = _with_ids(source, asking - people.keys())
        above = _with_ids(source, {person.manager_id for person in others if person.manager_id})
        present = {manager.id for manager in above if manager.active}
        people |= {p.id: p for p in others if p.manager_id == p.id or p.manager_id not in present}
    people = {key: p for key, p in people.items() if key in asking and access.decides_for(p)}
    return [request for request in pending if request.person_id in people], people


def _with_ids(source: Directory, ids: set[str]) -> list[Person]:
    if type(source) is SqlSource:  # a subclass may get its people elsewhere
        return source.with_ids(ids)
    return [person for person in map(source.person, ids) if person]


def _record(
    account: Account,
    request: LeaveRequest,
    absences: Sequence[tuple[Person, LeaveRequest]],
    language: Language,
) -> Report:
    tariff, person = account.tariff, account.person
    balance = account.ledger.balance(tariff.kind(request.leave_type), request.start.year)
    return request_report(tariff, request, language) | {
        "employee": report(
            id=person.id, name=name_of(person, language), department=person.department
        ),
        "start_weekday": weekday(request.start, language),
        "end_weekday": weekday(request.end, language),
        "filed_at": request.filed_at,
        "balance": balance_report(tariff, balance, language) if balance else None,
        "also_off": [
            report(name=name_of(peer, language), start=off.start, end=off.end, status=off.status)
            for peer, off in absences
            if peer.manager_id == person.manager_id and peer.id != person.id
            if off.start <= request.end and request.start <= off.end
        ],
    }
