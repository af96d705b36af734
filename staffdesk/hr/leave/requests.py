"""From what an employee asks for to a request, and the reasons to refuse one. No I/O."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from staffdesk.errors import Conflict, Invalid
from staffdesk.hr.dates import Reading
from staffdesk.hr.leave.accounts import Account
from staffdesk.hr.leave.charges import Charge, Tariff, halves
from staffdesk.hr.records import FILED_HERE, Half, LeaveRequest
from staffdesk.hr.workdays import DAY, Span
from staffdesk.texts import Language, say

LONGEST_REMARK = 1000
_LONGEST_LEAVE = 366
_DAYS_BACK = 366
_DAYS_AHEAD = 731
_MID_DAY = re.compile(r"\d[T ]1[0-6]:\d\d")


@dataclass(frozen=True)
class Wish:
    """The arguments of `request_leave`, dates still in the employee's words."""

    leave_type: str | None = None
    """By default the company's first. The draft shows it."""
    start: str | None = None
    end: str | None = None
    start_half: Half | None = None
    end_half: Half | None = None
    hours: Decimal | None = None
    reason: str | None = None


def remark(text: str | None) -> str:
    """A reason or a comment, fit for any database and spreadsheet."""
    if text and len(text) > LONGEST_REMARK:
        raise Invalid("remark_too_long", limit=LONGEST_REMARK)
    return "".join(c for c in text or "" if c.isprintable() or c in "\n\u3000\u200d").strip()


def requested(account: Account, wish: Wish, language: Language) -> LeaveRequest:
    """The request that the wish describes. It has no id until it is filed."""
    company = account.tariff.company
    kind = company.leave_type(wish.leave_type) if wish.leave_type else company.leave_types[0]
    if kind is None:
        names = ", ".join(kind.name(language) for kind in company.leave_types)
        raise Invalid("unknown_leave_type", types=names)
    span, first_half, last_half = _when(account, wish)
    hours = _part_of_a_day(account.tariff, wish.hours, span, first_half == last_half)
    # Leave in days has no stored length, so it follows the calendar once a year's is published.
    return LeaveRequest(
        id="",
        person_id=account.person.id,
        source=FILED_HERE,
        leave_type=kind.zh,
        start=span.start,
        end=span.end,
        status="pending",
        start_half=first_half,
        end_half=last_half,
        amount=hours,
        unit="hours" if hours else "days",
        reason=remark(wish.reason),
    )


def check(account: Account, request: LeaveRequest, language: Language) -> list[Charge]:
    """What the request would cost. Raises unless it can be filed as things stand."""
    tariff, person = account.tariff, account.person
    charges = tariff.charges(request)
    if not any(tariff.calendar.is_workday(charge.day) for charge in charges):
        raise Invalid("no_working_days", start=request.start, end=request.end)
    if request.start < (person.hired_on or date.min) or request.end > (person.left_on or date.max):
        raise Invalid("outside_employment")
    _refuse_overlap(account, request, charges, language)
    if balance := account.ledger.overdrawn_by(charges):
        lapses = balance.expires_on and balance.expiring and balance.available > 0
        raise Conflict(
            "not_enough_leave_by_then" if lapses else "not_enough_leave",
            type=balance.kind.name(language),
            year=balance.year,
            unit=say(language, f"leave.{balance.unit}"),
            needed=tariff.amount(sum((c.hours for c in charges), Decimal(0)), balance.unit),
            available=tariff.amount(balance.available, balance.unit),
            pending=tariff.amount(balance.pending, balance.unit),
            expiring=tariff.amount(balance.expiring, balance.unit),
            expires_on=balance.expires_on,
        )
    return charges


def check_cancellable(request: LeaveRequest, today: date) -> None:
    if request.source != FILED_HERE:
        raise Conflict("filed_elsewhere")
    if not request.stands:
        raise Conflict(f"already_{request.status}")
    if request.status == "approved" and request.start <= today:
        raise Conflict("leave_begun")


def _when(account: Account, wish: Wish) -> tuple[Span, Half, Half]:
    if not wish.start:
        raise Invalid("no_start")
    if _MID_DAY.search(f"{wish.start} {wish.end}") and not (
        wish.hours or wish.start_half or wish.end_half
    ):
        raise Invalid("time_of_day")  # dropping the time would turn two hours into a day
    reading = Reading(account.tariff.calendar, account.today)
    span, first, last = reading.span_and_halves(wish.start)
    if wish.end:
        ending, _, last = reading.after(span.start).span_and_halves(wish.end)
        span = Span(span.start, ending.end)
    first, last = wish.start_half or first, wish.end_half or last
    if span.length == 1:  # one half named for one day means that half alone
        first, last = first or last, last or first
    if span.length < 1 or (span.length == 1 and (first, last) == ("pm", "am")):
        raise Invalid("ends_before_start", start=span.start, end=span.end)
    allowed = Span(account.today - _DAYS_BACK * DAY, account.today + _DAYS_AHEAD * DAY)
    if span.length > _LONGEST_LEAVE or not (allowed.holds(span.start) and allowed.holds(span.end)):
        raise Invalid("leave_out_of_range", today=account.today, **allowed._asdict())
    return span, first or "am", last or "pm"


def _part_of_a_day(
    tariff: Tariff, hours: Decimal | None, span: Span, one_half: bool
) -> Decimal | None:
    """None where the hours only repeat what the dates say."""
    day = tariff.company.hours_per_day
    whole = len(tariff.calendar.workdays(span)) * day - (day / 2 if one_half else 0)
    if hours is None or hours == whole:
        return None
    if span.length > 1 or not 0 < round(hours, 4) <= (day / 2 if one_half else day):
        raise Invalid("bad_hours", day=day)
    return round(hours, 4)


def _refuse_overlap(
    account: Account, request: LeaveRequest, charges: list[Charge], language: Language
) -> None:
    span, tariff = Span(request.start, request.end), account.tariff
    for other in account.requests:
        if not (other.stands and span.touches(Span(other.start, other.end))):
            continue
        if any(halves(request, c.day) & halves(other, c.day) for c in charges):
            raise Conflict(
                "overlap",
                id=other.id,
                type=tariff.kind(other.leave_type).name(language),
                status=say(language, f"leave.{other.status}"),
                start=other.start,
                end=other.end,
            )
    for charge in charges:
        taken = sum(other.hours for other in account.ledger.charges if other.day == charge.day)
        if taken + charge.hours > tariff.company.hours_per_day:
            raise Conflict("leave_on_record", day=charge.day)
