"""What an employee is shown before confirming. Confirming files exactly this."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from staffdesk.hr.figures import ZERO, Report, name_of, report, rounded, weekday
from staffdesk.hr.leave.accounts import Account
from staffdesk.hr.leave.charges import Charge, Tariff
from staffdesk.hr.records import FILED_HERE, LeaveRequest, Person
from staffdesk.hr.workdays import Span
from staffdesk.texts import Language, say


def filing(
    account: Account,
    request: LeaveRequest,
    charges: Sequence[Charge],
    approver: Person | None,
    language: Language,
) -> Report:
    tariff, kind = account.tariff, charges[0].kind
    after = account.ledger.plus(charges)
    years = sorted({charge.day.year for charge in charges})
    balances = [balance for year in years if (balance := after.balance(kind, year))]
    left = [
        report(
            year=balance.year,
            days=tariff.amount(sum((c.hours for c in charges if c.day.year == balance.year), ZERO)),
            balance_after=tariff.amount(balance.available, balance.unit),
        )
        for balance in balances
    ]
    notes = [
        say(language, "calendar.provisional", year=year)
        for year in tariff.calendar.unpublished(Span(request.start, request.end))
    ]
    if kind.balance != "none" and len(balances) < len(years):
        notes.append(say(language, "leave.unchecked"))
    if request.start < account.today:
        notes.append(say(language, "leave.in_the_past"))
    return report(
        **_terms(tariff, request, language),
        balance_after=left[0]["balance_after"] if left else None,
        balance_unit=balances[0].unit if balances else None,
        by_year=left if len(years) > 1 else None,
        approver=name_of(approver, language) if approver else say(language, "leave.hr"),
        note=" ".join(notes),
    )


def cancelling(tariff: Tariff, request: LeaveRequest, language: Language) -> Report:
    return _terms(tariff, request, language)


def summary(kind: str, shown: Report, language: Language) -> str:
    """The draft in one line, for a terminal or a client that draws no card."""

    def moment(side: str, half: str | None) -> str:
        values = {"day": shown[side], "weekday": shown[f"{side}_weekday"]}
        return say(language, f"leave.on_{half or 'day'}", **values)

    first, last = shown["start_half"], shown["end_half"]
    if shown["start"] == shown["end"]:
        when = moment("start", first if first == last else None)
    else:
        start = moment("start", "pm" if first == "pm" else None)
        end = moment("end", "am" if last == "am" else None)
        when = say(language, "leave.from_to", start=start, end=end)
    unit = "hours" if "hours" in shown else "days"
    length = _quantity(shown[unit], unit, language)
    line = say(language, f"leave.{kind}", type=shown["type"], when=when, length=length)
    for year in shown.get("by_year", [shown]):
        if "balance_after" in year:
            left = _quantity(year["balance_after"], shown["balance_unit"], language)
            key = "leave.left_in_year" if "year" in year else "leave.left_after"
            line += say(language, key, left=left, year=year.get("year"))
    return line


def as_request(person_id: str, shown: dict[str, Any]) -> LeaveRequest:
    """The request that a stored draft describes."""
    hours = shown.get("hours")
    return LeaveRequest(
        "",
        person_id,
        FILED_HERE,
        shown["type"],
        date.fromisoformat(shown["start"]),
        date.fromisoformat(shown["end"]),
        "pending",
        shown["start_half"],
        shown["end_half"],
        amount=None if hours is None else Decimal(str(hours)),
        unit="days" if hours is None else "hours",
        reason=shown.get("reason", ""),
    )


def _terms(tariff: Tariff, request: LeaveRequest, language: Language) -> Report:
    return report(
        type=tariff.kind(request.leave_type).name(language),
        start=request.start,
        start_weekday=weekday(request.start, language),
        start_half=request.start_half,
        end=request.end,
        end_weekday=weekday(request.end, language),
        end_half=request.end_half,
        days=tariff.days(request),
        hours=rounded(request.amount) if request.amount else None,
        reason=request.reason,
    )


def _quantity(amount: Decimal, unit: str, language: Language) -> str:
    return f"{amount} {say(language, f'leave.{unit[:-1] if amount == 1 else unit}')}"
