"""Dates and months in the employee's own words. Models get "下周三" wrong; code does not.

Weeks begin on Monday. "Next Friday" and 下周五 are the Friday of next week.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from staffdesk.errors import Invalid
from staffdesk.hr.date_words import HOLIDAYS, plain_words, split_half
from staffdesk.hr.records import Half
from staffdesk.hr.workdays import DAY, Calendar, Span

_YEARS = range(1990, 2100)
_LONGEST_TEXT = 60
_RANGE = re.compile(r"[到至~～—–]| - |\b(?:to|until|till|through)\b", re.IGNORECASE)
# "1月13-15日" and "Jan 13-15", where the hyphen is no part of a date.
_DAYS_OF_A_MONTH = re.compile(r"(.*(?:月|[A-Za-z] )\d\d?[日号]?)-(.+?)[日号]?")


@dataclass(frozen=True)
class Reading:
    """Reads words as of `today`. What names no year, month or week falls on or after `earliest`."""

    calendar: Calendar
    today: date
    earliest: date | None = None

    def span(self, words: str) -> Span:
        """A day, week, month, year or named holiday, or a range from one to another."""
        first, *rest = _ends(words)
        span = self._one(first)
        return Span(span.start, self.after(span.start)._one(rest[0]).end) if rest else span

    def span_and_halves(self, words: str) -> tuple[Span, Half | None, Half | None]:
        """With the halves in which it begins and ends, as in "明天下午到周五上午"."""
        parts = [split_half(part) for part in _ends(words)]
        return self.span(" to ".join(text for text, _ in parts)), parts[0][1], parts[-1][1]

    def month(self, words: str) -> Span:
        """For looking back: a month with no year is the latest of that name."""
        text = unicodedata.normalize("NFKC", words).strip()
        back = self.after(Span.month_of(self.today, -11).start)
        with suppress(Invalid):
            span = back.span(f"{text}月" if text.isdigit() and len(text) <= 2 else text)
            month = Span.month_of(min(span.end, max(span.start, self.today)))
            if span.length <= 7 or (month.holds(span.start) and month.holds(span.end)):
                return month
        raise Invalid("bad_month", words=words[:_LONGEST_TEXT], month=f"{self.today:%Y-%m}")

    def year(self, words: str) -> int:
        with suppress(Invalid):
            span = self.after(date(self.today.year, 1, 1)).span(words)
            if span.start.year == span.end.year:
                return span.start.year
        raise Invalid("bad_year", words=words[:_LONGEST_TEXT], year=self.today.year)

    def after(self, day: date) -> Reading:
        return Reading(self.calendar, self.today, day)

    def _one(self, words: str) -> Span:
        if len(words) <= _LONGEST_TEXT:
            text = plain_words(split_half(words)[0])
            for pattern, read in _FORMS:
                if match := re.fullmatch(pattern, text):
                    with suppress(ValueError, OverflowError):  # such as 30 February
                        found = read(self, *match.groups())
                        span = found if isinstance(found, Span) else Span(found, found)
                        if span.start.year in _YEARS:
                            return span
                    break
        raise Invalid("bad_date", words=words[:_LONGEST_TEXT], today=self.today)

    def _first(self, spans: Iterable[Span], days_back: int) -> Span:
        """Leave is also filed afterwards, so by default a date just past is not one far ahead."""
        earliest = self.earliest or self.today - days_back * DAY
        return min(span for span in spans if span.end >= earliest)

    def _years(self, named: str | None) -> Iterable[int]:
        """`named` is a year, or a number of years from now with its sign."""
        if named is None:
            near = (self.earliest or self.today).year
            return range(near - 1, near + 2)
        return [int(named) + (self.today.year if named[0] in "+-" else 0)]

    def _in_year(self, year: str | None, month: str, day: str | None = None) -> Span:
        spans = []
        for number in self._years(year):
            with suppress(ValueError):
                spans.append(_part(Span.month(number, int(month)), day))
        return min(spans) if year else self._first(spans, days_back=60)

    def _year_last(self, one: str, other: str, year: str) -> Span:
        month, day = sorted((one, other), key=int)
        if int(day) <= 12 and int(day) != int(month):
            raise Invalid("ambiguous_date", words=f"{one}/{other}/{year}")
        return self._in_year(year, month, day)

    def _next_or_last(self, which: str, month: str) -> Span:
        """Said in March, "last March" and "next March" are a year away."""
        months_on = {"last": -12, "this": 1 - self.today.month, "next": 1}[which]
        return self.after(Span.month_of(self.today, months_on).start)._in_year(None, month)

    def _whole_year(self, year: str) -> Span:
        return Span.year(*self._years(year))

    def _in_month(self, months_on: str, day: str | None) -> Span:
        return _part(Span.month_of(self.today, int(months_on)), day)

    def _day_of_month(self, day: str) -> Span:
        near = self.earliest or self.today
        months = (Span.month_of(near, on) for on in range(-1, 3))
        return self._first((_part(m, day) for m in months if int(day) <= m.length), days_back=7)

    def _in_week(self, weeks_on: str, weekday: str | None) -> Span:
        monday = self.today + (7 * int(weeks_on) - self.today.weekday()) * DAY
        first, last = {None: (1, 7), "末": (6, 7)}.get(weekday) or (int(weekday or 0),) * 2
        return Span(monday + (first - 1) * DAY, monday + (last - 1) * DAY)

    def _weekday(self, weekday: str) -> Span:
        weeks_on = ((self.earliest or self.today) - self.today).days // 7
        return self._first((self._in_week(str(weeks_on + n), weekday) for n in range(3)), 0)

    def _this_weekday(self, weekday: str) -> Span:
        """Said at the weekend, "this Friday" is the coming one."""
        over = self.today.weekday() >= 5 and weekday < "6"
        return self._in_week(str(int(over)), weekday)

    def _last_weekday(self, weekday: str) -> Span:
        return self.after(self.today - 7 * DAY)._weekday(weekday)

    def _holiday(self, year: str | None, name: str) -> Span:
        spans = [
            holiday.span
            for number in self._years(year)
            for holiday in self.calendar.breaks(Span.year(number), "en")
            if HOLIDAYS[name] in holiday.name and holiday.statutory[-1].year == number
        ]
        return min(spans) if year else self._first(spans, days_back=7)


def _ends(words: str) -> list[str]:
    """One date, or the two ends of a range."""
    if len(words) <= _LONGEST_TEXT and (match := _DAYS_OF_A_MONTH.fullmatch(words.strip())):
        return [match[1], f"{match[2]}日" if match[2][-1].isdigit() else match[2]]
    return [end.strip() for end in _RANGE.split(words, maxsplit=1)]


def _part(month: Span, day: str | None) -> Span:
    if day is None:
        return month
    chosen = {"底": month.end, "初": month.start}.get(day) or month.start.replace(day=int(day))
    return Span(chosen, chosen)


# `plain_words` has turned either language into these forms: 下个月5号 is "+1月5日".
_YEAR, _STEPS, _DAY = r"(\d{4}|[+-]\d+)年", r"([+-]\d+)", r"(\d\d?|底|初)日?"
_FORMS: tuple[tuple[str, Callable[..., Span | date]], ...] = (
    (r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?)日?)?", Reading._in_year),
    (r"(\d{4})(\d\d)(\d\d)?", Reading._in_year),
    (rf"(?:{_YEAR})?(\d\d?)月(?:{_DAY})?", Reading._in_year),
    (r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", Reading._year_last),
    (r"(\d\d?)[-/.](\d{4})", lambda reading, month, year: reading._in_year(year, month)),
    (r"(\d\d?)[-/.](\d\d?)日?", lambda reading, month, day: reading._in_year(None, month, day)),
    (r"(this|next|last)(\d\d?)月", Reading._next_or_last),
    (r"(\d{4})", Reading._whole_year),
    (_YEAR, Reading._whole_year),
    (rf"{_YEAR}底", lambda reading, year: reading._whole_year(year).end),
    (rf"{_STEPS}月(?:{_DAY})?", Reading._in_month),
    (r"(\d\d?)日", Reading._day_of_month),
    (rf"{_STEPS}周([1-7末])?", Reading._in_week),
    (r"周([1-7末])", Reading._weekday),
    (r"this周([1-7末])", Reading._this_weekday),
    (r"last周([1-7末])", Reading._last_weekday),
    (rf"{_STEPS}天", lambda reading, days: reading.today + int(days) * DAY),
    (rf"(?:{_YEAR})?({'|'.join(HOLIDAYS)})", Reading._holiday),
)
