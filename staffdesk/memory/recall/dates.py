"""The days that a question names."""

import re
from contextlib import suppress
from datetime import date, timedelta

_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(_MONTHS.split())
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? (?P<year>\d{4}))?"
_WRITTEN = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        r"(?:(?P<year>\d{4})年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?",
        rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b{_YEAR}",
        rf"\b(?P<month>{_MONTH})\b(?! (?:i|we)\b)(?: {_DAY})?{_YEAR}",
    )
]
_DAYS_AGO = {"day before yesterday": 2, "前天": 2, "yesterday": 1, "昨天": 1, "昨晚": 1}


def named_days(question: str, today: date) -> tuple[date, date] | None:
    """The first and last day named in a case-folded question. With no year, the latest past."""
    for pattern in _WRITTEN:
        if found := pattern.search(question):
            with suppress(ValueError, OverflowError):  # no such date
                return _written(found, today)
    for words, days in _DAYS_AGO.items():
        if words in question:
            return today - timedelta(days), today - timedelta(days)
    if re.search("last week|上周|上个?(星期|礼拜)", question):
        monday = today - timedelta(today.weekday() + 7)
        return monday, monday + timedelta(6)
    if re.search("last month|上个?月", question):
        last = today - timedelta(today.day)
        return last.replace(day=1), last
    return None


def _written(found: re.Match[str], today: date) -> tuple[date, date]:
    name, day = found["month"], int(found["day"] or 1)
    month = int(name) if name.isdigit() else _MONTHS.split().index(name) + 1
    year = int(found["year"] or today.year - ((month, day) > (today.month, today.day)))
    first = date(year, month, day)
    if found["day"]:
        return first, first
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)
