"""How figures leave the rules: as compact JSON objects whose numbers keep their digits."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from staffdesk.hr.records import Person
from staffdesk.texts import Language, say

Report = dict[str, Any]
"""A JSON object, but for the decimals and dates in it."""

ZERO = Decimal(0)


def report(**fields: object) -> Report:
    """In the order given, without what is unknown or empty. A zero stays."""
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}


def total[Number: (int, Decimal)](values: Iterable[Number | None]) -> Number | None:
    """None where no value is known: a source that does not say has not said zero."""
    known = [value for value in values if value is not None]
    return sum(known[1:], known[0]) if known else None


def rounded(amount: Decimal) -> Decimal:
    """Days or hours to four places, written without trailing zeros."""
    return Decimal(f"{round(amount, 4).normalize() + ZERO:f}")


def json_ready(value: Any) -> Any:
    """For storage and HTTP, once all arithmetic is done."""
    match value:
        case dict():
            return {key: json_ready(item) for key, item in value.items()}
        case list() | tuple():
            return [json_ready(item) for item in value]
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case date():
            return value.isoformat()
    return value


def weekday(day: date, language: Language) -> str:
    return say(language, "calendar.weekdays").split()[day.weekday()]


def name_of(person: Person, language: Language) -> str:
    """Readers of English get the English name as well."""
    return f"{person.label} ({person.alias})" if person.alias and language == "en" else person.label


def sources(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names)))
