"""Leave from start to end: draft, confirm or cancel, the approver's inbox, the decision.

Everything returned is ready for JSON. An id that is someone else's is `NotFound`.
"""

import secrets
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Literal
from uuid import uuid4

from sqlalchemy import Connection

from staffdesk.errors import Conflict, Forbidden, Invalid, NotFound
from staffdesk.hr.access import Access, approver_of
from staffdesk.hr.figures import Report, json_ready, report
from staffdesk.hr.leave import drafts, store
from staffdesk.hr.leave.accounts import Account, Accounts, request_report
from staffdesk.hr.leave.inbox import inbox
from staffdesk.hr.leave.requests import Wish, check, check_cancellable, remark, requested
from staffdesk.hr.leave.store import Draft, Event
from staffdesk.hr.records import LeaveRequest, Status
from staffdesk.texts import Language

DRAFT_LIFE = timedelta(hours=24)
_DECISIONS: dict[str, Status] = {"approve": "approved", "reject": "rejected"}
_ID_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that is misread as another


class LeaveFlow:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._database = accounts.database
        self._source = accounts.source
        self._tariff = accounts.tariff

    def draft(
        self, employee_id: str, wish: Wish, now: datetime, language: Language = "en"
    ) -> Report:
        """Checks the wish and stores it as a draft. Nothing is filed."""
        account = self._account(employee_id, now)
        request = requested(account, wish, language)
        charges = check(account, request, language)
        approver = approver_of(self._source, account.person)
        shown = drafts.filing(account, request, charges, approver, language)
        return self._offer(employee_id, "leave_request", shown, None, now, language)

    def draft_cancellation(
        self, employee_id: str, request_id: str, now: datetime, language: Language = "en"
    ) -> Report:
        wanted = request_id.strip().casefold()
        for request in self._account(employee_id, now).requests:
            if request.id.casefold() == wanted:
                check_cancellable(request, self._today(now))
                shown = drafts.cancelling(self._tariff, request, language)
                return self._offer(employee_id, "leave_cancel", shown, request.id, now, language)
        raise NotFound("unknown_request")

    def confirm(
        self, employee_id: str, action_id: str, now: datetime, language: Language = "en"
    ) -> Report:
        """Does what the draft shows, exactly once, if it is still allowed."""
        # The HR source may be slow, so it is read before the lock is taken.
        account = self._account(employee_id, now)
        with store.changing(self._database, employee_id) as connection:
            draft = _own_draft(connection, employee_id, action_id)
            if draft.status == "cancelled":
                raise Conflict("draft_cancelled")
            if draft.status == "open":
                if now >= draft.expires_at:
                    raise Conflict("draft_expired")
                if draft.kind == "leave_request":
                    filed = self._file(connection, account, draft, now, language)
                    draft = replace(draft, request_id=filed)
                else:
                    self._withdraw(connection, draft, now)
                draft = replace(draft, status="confirmed")
                store.settle_draft(connection, draft)
            return _state(connection, draft, now)

    def cancel(self, employee_id: str, action_id: str, now: datetime) -> Report:
        """Discards a draft. To withdraw a request that was filed, draft its cancellation."""
        with store.changing(self._database, employee_id) as connection:
            draft = _own_draft(connection, employee_id, action_id)
            if draft.status == "confirmed":
                raise Conflict("draft_confirmed")
            draft = replace(draft, status="cancelled")
            store.settle_draft(connection, draft)
            return _state(connection, draft, now)

    def action(self, employee_id: str, action_id: str, now: datetime) -> Report:
        """The draft as shown, its `status`, and the `request_status` of what it filed."""
        with self._database.reading() as connection:
            return _state(connection, _own_draft(connection, employee_id, action_id), now)

    def inbox(self, approver_id: str, now: datetime, language: Language = "en") -> list[Report]:
        """The requests that await this person's decision, oldest first."""
        access = Access.of(self._source, approver_id)
        records = inbox(self._accounts, access, self._today(now), language)
        return [json_ready(record) for record in records]

    def decide(
        self,
        approver_id: str,
        request_id: str,
        decision: str,
        comment: str | None,
        now: datetime,
        language: Language = "en",
    ) -> Report:
        """`approve` or `reject`. Repeating a decision changes nothing."""
        if decision not in _DECISIONS:
            raise Invalid("bad_decision")
        event = Event(request_id, _DECISIONS[decision], approver_id, remark(comment), now)
        with self._database.reading() as connection:
            request = store.request(connection, request_id)
        person = self._source.person(request.person_id) if request else None
        if person and person.id == approver_id:
            raise Forbidden("own_request")
        if not (person and Access.of(self._source, approver_id).decides_for(person)):
            raise NotFound("unknown_request")
        with store.changing(self._database, person.id) as connection:
            status = _filed(connection, request_id).status
            if status == "pending":
                store.change_request(connection, event)
            elif status != event.status:
                raise Conflict(f"already_{status}")
            decided = request_report(self._tariff, _filed(connection, request_id), language)
        return dict(json_ready(decided))

    def revoke(self, admin_id: str, request_id: str, comment: str | None, now: datetime) -> None:
        """An HR admin cancels someone else's request, such as approved leave that was not taken."""
        if not Access.of(self._source, admin_id).me.is_admin:
            raise Forbidden("admins_only")
        with self._database.reading() as connection:
            owner = _filed(connection, request_id).person_id
        if owner == admin_id:
            raise Forbidden("own_request")
        event = Event(request_id, "cancelled", admin_id, remark(comment), now)
        with store.changing(self._database, owner) as connection:
            if not (request := _filed(connection, request_id)).stands:
                raise Conflict(f"already_{request.status}")
            store.change_request(connection, event)

    def _offer(
        self,
        employee_id: str,
        kind: Literal["leave_request", "leave_cancel"],
        shown: Report,
        request_id: str | None,
        now: datetime,
        language: Language,
    ) -> Report:
        summary = drafts.summary(kind, shown, language)
        terms, expiry = json_ready(shown), (now + DRAFT_LIFE).replace(microsecond=0)
        draft = Draft(str(uuid4()), employee_id, kind, "open", summary, terms, request_id, expiry)
        with self._database.writing() as connection:
            store.add_draft(connection, draft)
            return _state(connection, draft, now)

    def _file(
        self,
        connection: Connection,
        account: Account,
        draft: Draft,
        now: datetime,
        language: Language,
    ) -> str:
        request = drafts.as_request(draft.person_id, draft.shown)
        kind = self._tariff.company.leave_type(request.leave_type)
        if kind is None or json_ready(self._tariff.days(request)) != draft.shown["days"]:
            raise Conflict("draft_outdated")  # the company's settings have changed
        check(account.refreshed(connection), request, language)
        short_id = "L" + "".join(secrets.choice(_ID_LETTERS) for _ in range(9))
        request = replace(request, id=short_id, leave_type=kind.zh, filed_at=now)
        store.add_request(connection, request, now)
        return request.id

    def _withdraw(self, connection: Connection, draft: Draft, now: datetime) -> None:
        request = _filed(connection, draft.request_id or "")
        check_cancellable(request, self._today(now))
        store.change_request(connection, Event(request.id, "cancelled", draft.person_id, "", now))

    def _account(self, employee_id: str, now: datetime) -> Account:
        return self._accounts.of(Access.of(self._source, employee_id).me, self._today(now))

    def _today(self, now: datetime) -> date:
        return now.astimezone(self._tariff.company.zone).date()


def _own_draft(connection: Connection, employee_id: str, action_id: str) -> Draft:
    if draft := store.draft_of(connection, employee_id, action_id):
        return draft
    raise NotFound("unknown_draft")


def _filed(connection: Connection, request_id: str) -> LeaveRequest:
    if request := store.request(connection, request_id):
        return request
    raise NotFound("unknown_request")


def _state(connection: Connection, draft: Draft, now: datetime) -> Report:
    request = store.request(connection, draft.request_id) if draft.request_id else None
    return report(
        id=draft.id,
        kind=draft.kind,
        summary=draft.summary,
        status="expired" if draft.status == "open" and now >= draft.expires_at else draft.status,
        **draft.shown,
        expires_at=draft.expires_at.astimezone(UTC).isoformat(),
        request_id=draft.request_id,
        request_status=request.status if request else None,
        comment=request.comment if request else None,
    )
