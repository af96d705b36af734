"""Reads a person's leave from the HR source and from what was filed here, and puts it in words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Self

from sqlalchemy import Connection

from staffdesk.hr.figures import Report, report
from staffdesk.hr.leave import store
from staffdesk.hr.leave.charges import Tariff
from staffdesk.hr.leave.ledger import Balance, Ledger
from staffdesk.hr.records import FILED_HERE, AttendanceDay, LeaveRequest, Person, StatedBalance
from staffdesk.hr.source import HRSource
from staffdesk.hr.workdays import Span
from staffdesk.persistence.database import Database
from staffdesk.texts import Language

ALWAYS = Span(date(1990, 1, 1), date(2099, 12, 31))


@dataclass(frozen=True)
class Account:
    tariff: Tariff
    person: Person
    today: date
    requests: Sequence[LeaveRequest]
    days_on_leave: Sequence[AttendanceDay] = ()
    stated: Sequence[StatedBalance] = ()
    attendance_span: tuple[date, date] | None = None

    @cached_property
    def ledger(self) -> Ledger:
        charges = self.tariff.counted_once(self.requests, self.days_on_leave)
        begin = self.attendance_span[0] if self.attendance_span else None
        return Ledger(self.tariff, self.person, self.today, charges, self.stated, begin)

    def refreshed(self, connection: Connection) -> Self:
        """With what has been filed here as this transaction sees it."""
        elsewhere = [request for request in self.requests if request.source != FILED_HERE]
        filed = store.requests_of(connection, [self.person.id], *ALWAYS)
        return replace(self, requests=elsewhere + filed)


@dataclass(frozen=True)
class Accounts:
    database: Database
    source: HRSource
    tariff: Tariff

    def of(
        self, person: Person, today: date, requests: Sequence[LeaveRequest] | None = None
    ) -> Account:
        """Give all of their `requests`, if those have been read already."""
        return Account(
            self.tariff,
            person,
            today,
            self.requests([person.id], ALWAYS) if requests is None else requests,
            self.source.days_on_leave(person.id),
            self.source.balances(person.id),
            self.source.attendance_span(person.id),
        )

    def requests(self, person_ids: Collection[str], span: Span) -> list[LeaveRequest]:
        """From both sides. One that was filed here and is now in an export as well shows once."""
        with self.database.reading() as connection:
            filed = store.requests_of(connection, person_ids, *span)
        approved = {self._absence(request) for request in filed if request.status == "approved"}
        elsewhere = self.source.leave_requests(person_ids, *span)
        return filed + [r for r in elsewhere if not (r.stands and self._absence(r) in approved)]

    def _absence(self, request: LeaveRequest) -> tuple[object, ...]:
        when = (request.start, request.start_half, request.end, request.end_half)
        return request.person_id, self.tariff.kind(request.leave_type), when


def request_report(tariff: Tariff, request: LeaveRequest, language: Language) -> Report:
    return report(
        id=request.id,
        type=tariff.kind(request.leave_type).name(language),
        status=request.status,
        start=request.start,
        end=request.end,
        start_half="pm" if request.start_half == "pm" else None,
        end_half="am" if request.end_half == "am" else None,
        days=tariff.days(request),
        hours=request.amount if request.unit == "hours" else None,
        reason=request.reason,
        comment=request.comment,
    )


def balance_report(tariff: Tariff, balance: Balance, language: Language) -> Report:
    def shown(hours: Decimal | None) -> Decimal | None:
        return None if hours is None else tariff.amount(hours, balance.unit)

    return report(
        type=balance.kind.name(language),
        remaining=shown(balance.remaining),
        unit=balance.unit,
        pending=shown(balance.pending),
        available=shown(balance.available),
        opening=shown(balance.opening),
        earned=shown(balance.earned),
        taken=shown(balance.taken),
        expiring=shown(balance.expiring or None),
        expired=shown(balance.expired or None),
        expires_on=balance.expires_on if balance.expiring or balance.expired else None,
        stated_on=balance.stated.as_of if balance.stated else None,
    )
