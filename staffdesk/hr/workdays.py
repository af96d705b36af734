"""Which days are worked: the country's holidays, the weekend, and the company's overrides."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import groupby
from typing import NamedTuple, Self, get_args

import holidays

from staffdesk.hr.company import Company, Weekday
from staffdesk.hr.records import DayKind
from staffdesk.texts import Language, say

DAY = timedelta(days=1)


class Span(NamedTuple):
    """Days from `start` to `end`, both included."""

    start: date
    end: date

    @classmethod
    def month(cls, year: int, month: int) -> Self:
        return cls(date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - DAY)

    @classmethod
    def month_of(cls, day: date, months_on: int = 0) -> Self:
        year, month = divmod(day.year * 12 + day.month - 1 + months_on, 12)
        return cls.month(year, month + 1)

    @classmethod
    def year(cls, year: int) -> Self:
        return cls(date(year, 1, 1), date(year, 12, 31))

    @property
    def length(self) -> int:
        return (self.end - self.start).days + 1

    def days(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.start.toordinal(), self.end.toordinal() + 1))

    def holds(self, day: date) -> bool:
        return self.start <= day <= self.end

    def touches(self, other: Span) -> bool:
        return self.start <= other.end and other.start <= self.end


@dataclass(frozen=True)
class Break:
    """A public holiday, with the rest days that adjoin it."""

    name: str
    span: Span
    statutory: tuple[date, ...]


class Calendar:
    def __init__(self, company: Company) -> None:
        self._company = company
        self._weekend = {get_args(Weekday).index(day) for day in company.weekend}
        self._public = cache(self._load_public)
        self._kinds = cache(self._load_kinds)

    def kind(self, day: date) -> DayKind:
        return self._kinds(day.year)[day]

    def is_workday(self, day: date) -> bool:
        return self.kind(day) == "workday"

    def workdays(self, span: Span) -> list[date]:
        return [day for day in span.days() if self.is_workday(day)]

    def make_up_workdays(self, span: Span) -> list[date]:
        return [day for day in self.workdays(span) if day.weekday() in self._weekend]

    def unpublished(self, span: Span) -> list[int]:
        """The years for which China's arrangement of breaks and make-up days is not known."""
        return [
            year
            for year in range(span.start.year, span.end.year + 1)
            if self._company.in_china
            and not any(
                day.year == year
                for day in self._public(year, "zh").weekend_workdays
                | self._company.calendar.workdays
            )
        ]

    def breaks(self, span: Span, language: Language) -> list[Break]:
        """Each break that touches `span`, whole."""
        around = Span(span.start - 14 * DAY, span.end + 14 * DAY)
        found = []
        for _, run in groupby(around.days(), self.is_workday):
            days = list(run)
            statutory = tuple(day for day in days if self.kind(day) == "holiday")
            if statutory and span.touches(whole := Span(days[0], days[-1])):
                names = (name for day in statutory for name in self._names(day, language))
                found.append(Break(" / ".join(dict.fromkeys(names)), whole, statutory))
        return found

    def _names(self, day: date, language: Language) -> list[str]:
        named = self._public(day.year, language).get_list(day)
        return named or [say(language, "calendar.company_holiday")]

    def _load_public(self, year: int, language: Language) -> holidays.HolidayBase:
        country, _, part = self._company.country.partition("-")
        return holidays.country_holidays(
            country,
            subdiv=part or None,
            years=(year, year + 1),  # a New Year break can move a day in the December before
            expand=False,
            language="zh_CN" if language == "zh" and self._company.in_china else "en_US",
        )

    def _load_kinds(self, year: int) -> dict[date, DayKind]:
        public, own = self._public(year, "zh"), self._company.calendar
        kinds: dict[date, DayKind] = {}
        for day in Span.year(year).days():
            if day in public:
                # Days off in exchange for a weekend belong to the break, but are not statutory.
                exchanged = all("补假" in name or "调休" in name for name in public.get_list(day))
                kinds[day] = "rest_day" if exchanged else "holiday"
            elif day.weekday() in self._weekend and day not in public.weekend_workdays:
                kinds[day] = "rest_day"
            else:
                kinds[day] = "workday"
        kinds.update(dict.fromkeys(own.workdays, "workday"))
        kinds.update(dict.fromkeys(own.rest_days, "rest_day"))
        kinds.update(dict.fromkeys(own.holidays, "holiday"))
        return kinds
