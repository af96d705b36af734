"""One person's balances. Pure arithmetic on what `accounts` has read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Self

from staffdesk.hr.company import LeaveType
from staffdesk.hr.figures import ZERO
from staffdesk.hr.leave.charges import Charge, Tariff
from staffdesk.hr.leave.entitlement import entitlement
from staffdesk.hr.records import FILED_HERE, Person, StatedBalance, Unit
from staffdesk.hr.workdays import Span


@dataclass(frozen=True)
class Balance:
    """A type's balance for a year. Amounts are hours; `unit` is the one to show them in."""

    kind: LeaveType
    year: int
    unit: Unit
    remaining: Decimal
    """After all approved leave, also that which is still ahead."""
    pending: Decimal
    opening: Decimal | None
    earned: Decimal | None
    taken: Decimal | None
    expiring: Decimal = ZERO
    """Carried days that will lapse unless they are taken by `expires_on`."""
    expired: Decimal = ZERO
    expires_on: date | None = None
    stated: StatedBalance | None = None

    @property
    def available(self) -> Decimal:
        return self.remaining - self.pending

    @property
    def closing(self) -> Decimal:
        """What the year would end with. Below zero, some leave is not covered."""
        return self.available - self.expiring


@dataclass(frozen=True)
class Ledger:
    tariff: Tariff
    person: Person
    today: date
    charges: Sequence[Charge]
    stated: Sequence[StatedBalance] = ()
    records_begin: date | None = None
    """The first day of attendance on record. Nothing is carried over from a year before it."""

    def plus(self, charges: Sequence[Charge]) -> Self:
        return replace(self, charges=[*self.charges, *charges])

    def last_stated(self, kind: LeaveType, year: int) -> StatedBalance | None:
        """The company's latest word on the balance, in that year or before."""
        sheets = (
            sheet
            for sheet in self.stated
            if sheet.as_of.year <= year and self.tariff.kind(sheet.leave_type) == kind
        )
        return max(sheets, key=lambda sheet: sheet.as_of, default=None)

    def balance(self, kind: LeaveType, year: int) -> Balance | None:
        """None where the type has no balance, or where it cannot be known."""
        sheet = self.last_stated(kind, year)
        if sheet and kind.balance == "running":
            # Hours spent next year are gone now: the same balance pays for them.
            until = date.max if year >= self.today.year else date(year, 12, 31)
            return self._from_sheet(kind, year, sheet, Span(date.min, until))
        if sheet and sheet.as_of.year == year:
            return self._from_sheet(kind, year, sheet, Span.year(year))
        return self._computed(kind, year) if kind.balance == "yearly" else None

    def overdrawn_by(self, charges: Sequence[Charge]) -> Balance | None:
        """The balance, as it is now, that these charges of one type would overdraw."""
        kind, after = charges[0].kind, self.plus(charges)
        # Days taken this year are not carried over, and next year's leave may rest on them.
        years = {c.day.year for c in after.charges if c.day.year >= charges[0].day.year}
        for year in sorted(years):
            now, then = self.balance(kind, year), after.balance(kind, year)
            if now and then and then.closing < min(now.closing, ZERO):
                return now
        return None

    def _from_sheet(self, kind: LeaveType, year: int, sheet: StatedBalance, span: Span) -> Balance:
        opening, earned, taken = (
            None if amount is None else self.tariff.hours(amount, sheet.unit)
            for amount in (sheet.opening, sheet.earned, sheet.taken)
        )
        remaining = self.tariff.hours(sheet.remaining, sheet.unit)
        start = Balance(kind, year, sheet.unit, remaining, ZERO, opening, earned, taken)
        start = replace(start, stated=sheet)
        expires_on = sheet.opening_expires_on or kind.expiry(year)
        if opening and expires_on and sheet.as_of <= expires_on:
            # Carried days are used first, so they are what is left beyond the year's own grant.
            unused = opening - taken if taken is not None else remaining - (earned or ZERO)
            start = replace(start, expiring=min(unused, opening, remaining), expires_on=expires_on)
        since = [c for c in self._charges(kind, span) if not self._in_sheet(c, sheet)]
        return self._charged(start, since)

    def _computed(self, kind: LeaveType, year: int) -> Balance | None:
        span = Span.year(year)
        on = min(max(self.today, span.start), span.end)
        days = entitlement(self.tariff.company, kind, self.person, on)
        if days is None:
            return None
        opening, earned = self._carried_into(kind, year), self.tariff.hours(days, "days")
        start = Balance(kind, year, "days", opening + earned, ZERO, opening, earned, ZERO)
        if expires_on := kind.expiry(year):
            start = replace(start, expiring=opening, expires_on=expires_on)
        return self._charged(start, self._charges(kind, span))

    def _carried_into(self, kind: LeaveType, year: int) -> Decimal:
        on_record = [self.records_begin or self.today, *(sheet.as_of for sheet in self.stated)]
        first = min([*on_record, *(charge.day for charge in self.charges)])
        before = self.balance(kind, year - 1) if year > first.year else None
        if before is None:
            return ZERO
        # A debt is carried only on the company's word: it may grant more than staffdesk computes.
        left = before.closing if before.stated else max(before.closing, ZERO)
        return min(left, self.tariff.hours(kind.carry_over_days, "days"))

    def _charged(self, start: Balance, charges: Sequence[Charge]) -> Balance:
        taken = sum((charge.hours for charge in charges if not charge.pending), ZERO)
        pending = sum((charge.hours for charge in charges if charge.pending), ZERO)
        last_day = start.expires_on or date.min
        in_time = sum(charge.hours for charge in charges if charge.day <= last_day)
        unused = max(start.expiring - in_time, ZERO)
        expired = unused if self.today > last_day else ZERO
        return replace(
            start,
            remaining=start.remaining - taken - expired,
            pending=pending,
            taken=None if start.taken is None else start.taken + taken,
            expiring=unused - expired,
            expired=expired,
        )

    def _charges(self, kind: LeaveType, span: Span) -> list[Charge]:
        return [charge for charge in self.charges if span.holds(charge.day) and charge.kind == kind]

    def _in_sheet(self, charge: Charge, sheet: StatedBalance) -> bool:
        """A sheet knows of the leave before its date, unless that was approved here only later."""
        request = charge.request
        if charge.pending or charge.day > sheet.as_of:
            return False
        if request and request.source == FILED_HERE and request.decided_at:
            return request.decided_at.astimezone(self.tariff.company.zone).date() < sheet.as_of
        return True
