"""The company's own settings, read from `company.toml` in the home folder."""

import tomllib
from datetime import date, time
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from staffdesk.errors import Misconfigured
from staffdesk.settings import Settings
from staffdesk.texts import Language

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
Name = Annotated[str, Field(min_length=1, max_length=64)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class LeaveType(_Section):
    zh: Name
    en: Name
    also: tuple[Name, ...] = ()
    balance: Literal["none", "yearly", "running"] = "none"
    """`yearly` is granted anew each year; `running` goes on from the last stated balance."""
    days: Annotated[Decimal, Field(ge=0, le=366)] | Literal["statutory"] | None = None
    """The yearly grant. Unset: known only from an imported sheet."""
    carry_over_days: Decimal = Field(default=Decimal(0), ge=0)
    carry_over_until: str | None = None
    """MM-DD, the last day on which carried days may be taken."""

    @field_validator("carry_over_until")
    @classmethod
    def _a_day_of_every_year(cls, value: str) -> str:
        try:
            date.fromisoformat(f"2001-{value}")
        except ValueError:
            raise ValueError('write a month and day, such as "03-31"') from None
        return value

    def name(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en

    def expiry(self, year: int) -> date | None:
        until = self.carry_over_until
        return date.fromisoformat(f"{year:04}-{until}") if until else None


ANNUAL = LeaveType(
    zh="年假",
    en="annual leave",
    also=("年休假", "带薪年假", "vacation", "PTO", "holiday", "paid leave", "paid time off"),
    balance="yearly",
    days="statutory",
)
IN_LIEU = LeaveType(
    zh="调休",
    en="time off in lieu",
    also=("补休", "倒休", "TOIL", "in lieu", "lieu", "compensatory", "comp time", "comp"),
    balance="running",
)
_LEAVE_TYPES = (
    ANNUAL,
    IN_LIEU,
    LeaveType(zh="事假", en="personal leave", also=("unpaid", "casual", "personal day")),
    LeaveType(zh="病假", en="sick leave", also=("medical", "sick day")),
    LeaveType(zh="婚假", en="marriage leave", also=("wedding",)),
    LeaveType(zh="产假", en="maternity leave"),
    LeaveType(zh="陪产假", en="paternity leave", also=("护理假",)),
    LeaveType(zh="丧假", en="bereavement leave", also=("funeral", "compassionate")),
)


class CalendarOverrides(_Section):
    workdays: frozenset[date] = frozenset()
    rest_days: frozenset[date] = frozenset()
    holidays: frozenset[date] = frozenset()

    @model_validator(mode="after")
    def _one_kind_a_day(self) -> Self:
        twice = self.workdays & (self.rest_days | self.holidays) | self.rest_days & self.holidays
        if twice:
            raise ValueError(f"{min(twice)} is in two lists")
        return self


class Company(_Section):
    name: str = ""
    zone: ZoneInfo = Field(default_factory=lambda: ZoneInfo("Asia/Shanghai"), alias="time_zone")
    country: str = "CN"
    """An ISO code, or one with a subdivision such as `DE-BY`."""
    currency: str = "CNY"
    weekend: frozenset[Weekday] = Field(default=frozenset({"sat", "sun"}), max_length=6)
    hours_per_day: Decimal = Field(default=Decimal(8), gt=0, le=24)
    work_starts: time | None = None
    """With `work_ends`, lets lateness be worked out from a time clock's bare punches."""
    work_ends: time | None = None
    wage_column: str | None = None
    """The payroll column that holds the monthly wage on which overtime is paid."""
    leave_types: tuple[LeaveType, ...] = Field(default=_LEAVE_TYPES, min_length=1)
    calendar: CalendarOverrides = CalendarOverrides()
    headers: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """For import: a header that staffdesk knows, and the company's own names for it."""

    @classmethod
    def load(cls, settings: Settings) -> Self:
        """The settings in the file; mainland China's defaults where there is none."""
        path = settings.home / "company.toml"
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except FileNotFoundError:
            return cls()
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            )
            problem = "; ".join(faults)
        except UnicodeDecodeError:
            problem = "save it as UTF-8"
        except (tomllib.TOMLDecodeError, OSError) as error:
            problem = str(error)
        raise Misconfigured("bad_company", f"{path} cannot be used: {problem}.")

    @field_validator("country")
    @classmethod
    def _has_a_calendar(cls, value: str) -> str:
        import holidays

        country, _, part = value.upper().partition("-")
        try:
            holidays.country_holidays(country, subdiv=part or None)
        except NotImplementedError:
            raise ValueError("write an ISO code such as CN, SG or DE-BY") from None
        return value.upper()

    @field_validator("leave_types")
    @classmethod
    def _one_type_a_name(cls, types: tuple[LeaveType, ...]) -> tuple[LeaveType, ...]:
        _by_name(types)
        return types

    @property
    def in_china(self) -> bool:
        """Whether the statutory annual leave and overtime rates of mainland China apply."""
        return self.country.partition("-")[0] in ("CN", "CHN")

    def leave_type(self, name: str) -> LeaveType | None:
        """By any of its names: 调休假 is 调休, and `Sick` is `sick leave`."""
        return self._leave_types.get(_stem(name))

    @cached_property
    def _leave_types(self) -> dict[str, LeaveType]:
        return _by_name(self.leave_types)


def _by_name(types: tuple[LeaveType, ...]) -> dict[str, LeaveType]:
    found: dict[str, LeaveType] = {}
    for kind in types:
        for name in (kind.zh, kind.en, *kind.also):
            if found.setdefault(_stem(name), kind) is not kind:
                raise ValueError(f"two types are named {name}")
    return found


def _stem(name: str) -> str:
    letters = "".join(filter(str.isalnum, name.casefold()))
    return letters.removesuffix("leave").removesuffix("假")
