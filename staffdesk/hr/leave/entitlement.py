"""The days granted for a year."""

from datetime import date
from decimal import Decimal

from staffdesk.hr.company import Company, LeaveType
from staffdesk.hr.records import Person

_STATUTORY = ((20, 15), (10, 10), (1, 5))  # from so many working years, so many days


def statutory_days(career_started_on: date, on: date) -> Decimal:
    """Mainland China's annual leave, by whole working years across all employers."""
    began = career_started_on
    years = on.year - began.year - ((on.month, on.day) < (began.month, began.day))
    return Decimal(next((days for since, days in _STATUTORY if years >= since), 0))


def joiners_share(days: Decimal, hired_on: date) -> Decimal:
    days_left = (date(hired_on.year, 12, 31) - hired_on).days + 1
    return days if days_left >= 365 else days * days_left // 365


def entitlement(company: Company, kind: LeaveType, person: Person, on: date) -> Decimal | None:
    """The grant for the year of `on`, as it stands that day. None where it cannot be known."""
    if isinstance(kind.days, Decimal):
        days = kind.days
    elif kind.days == "statutory" and company.in_china and person.career_started_on:
        days = statutory_days(person.career_started_on, on)
    else:
        return None
    if person.hired_on is None or person.hired_on.year < on.year:
        return days
    return joiners_share(days, person.hired_on) if person.hired_on.year == on.year else Decimal(0)
