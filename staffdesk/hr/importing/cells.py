"""Reads one cell, however people or spreadsheets spelt it. What cannot be read is a ValueError."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Literal

Cell = str | int | float | date | time | timedelta
Measure = Literal["days", "hours", "minutes"]
DateOrder = Literal["ymd", "dmy", "mdy"]

UNITS: dict[str, Measure] = {
    **dict.fromkeys(("天", "日", "天数", "d", "day", "days"), "days"),
    **dict.fromkeys(("小时", "时", "小时数", "h", "hr", "hrs", "hour", "hours"), "hours"),
    **dict.fromkeys(("分钟", "分", "分钟数", "min", "mins", "minute", "minutes"), "minutes"),
}
LARGEST_NUMBER = 10**10  # above any pay, and below a bank account or mobile number

_EMPTY = frozenset(("-", "--", "—", "——", "/", "\\", "无", "n/a", "null", "不适用"))
_NO_LIMIT = re.compile("不限.{0,3}|unlimited")  # in place of a balance
_NUMERALS = str.maketrans("〇○零一二三四五六七八九", "000123456789")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_QUANTITY = re.compile(r"([-+(]?)(?:[¥$€£]|rmb|cny)?(-?[\d.,]+(?:e[-+]?\d\d?)?)([-)]?)(\D*)")
_HOURS_AND_MINUTES = re.compile(r"(\d{1,4})(?::|小时|h)(\d\d?)(?::\d\d|分钟?|m|min)?")
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?!\d)"
)
_ANY_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d:])")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH_NAME = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_NAMED_DAY = re.compile(
    rf"(?:(\d\d?)[a-z]{{0,2}}[- ]{_MONTH_NAME}|{_MONTH_NAME} (\d\d?)[a-z]{{0,2}}),?[-"
    rf" ](\d{{4}}|\d\d)\b"
)
_MONTH = re.compile(
    r"(?<![\d.])(?P<year>(?:19|20)\d\d) ?(?:[-/.年]"
    r" ?|(?=\d\d(?!\d)))(?P<month>1[0-2]|0?[1-9])(?!\d)"
    rf"(?! ?[-/.月] ?\d)|(?<!\d )\b(?:{_MONTH_NAME}[- ]|(?<![-/.])(\d\d?)/)((?:19|20)\d\d)\b"
)
_TIME = re.compile(r"(下午|晚上)? ?(\d\d?):(\d\d)(?::(\d\d)(?!:))?(?:\.\d+)? ?([ap]m)?")
_SERIAL_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001 - spreadsheets have no time zone


def text(cell: Cell) -> str:
    """Trimmed, on one line, in half-width characters. `--`, `/` and the like are empty."""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    plain = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", str(cell))).split())
    if plain.startswith('="') and plain.endswith('"'):  # how a CSV keeps leading zeros
        plain = plain[2:-1]
    return "" if plain.casefold() in _EMPTY else plain.removeprefix("'")


def quantity(cell: Cell, decimal_comma: bool = False) -> tuple[Decimal, Measure | None] | None:
    """A number, and its unit where the cell names one: `6天`, `1,234.50`, `(12)`, `7:30`."""
    if isinstance(cell, time):
        cell = timedelta(hours=cell.hour, minutes=cell.minute)
    if isinstance(cell, timedelta):
        return Decimal(cell // timedelta(minutes=1)), "minutes"
    spelt = text(cell).casefold().replace(" ", "").replace("'", "").replace("−", "-")
    if not spelt or _NO_LIMIT.fullmatch(spelt):
        return None
    if both := _HOURS_AND_MINUTES.fullmatch(spelt):
        return Decimal(int(both[1]) * 60 + int(both[2])), "minutes"
    found = _QUANTITY.fullmatch(spelt)
    if not found or found[4] not in (*UNITS, "", "次", "元", "€"):
        raise ValueError(cell)
    before, digits, after, unit = found.groups()
    if decimal_comma and isinstance(cell, str):
        digits = digits.translate(str.maketrans(".,", ",."))
    if not re.fullmatch(r"-?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.\d*)?(e[-+]?\d+)?", digits):
        raise ValueError(cell)
    number = Decimal(digits.replace(",", ""))
    if abs(number) >= LARGEST_NUMBER:
        raise ValueError(cell)
    if number.as_tuple().exponent < -6:  # type: ignore[operator]
        number = round(number, 6)
    return -number if before in ("-", "(") or after == "-" else number, UNITS.get(unit)


def has_decimal_comma(cells: Iterable[str]) -> bool:
    """Whether `12,5` is written more often than `12.5`. `1,234` and `1.234` say nothing."""
    endings = (re.fullmatch(r"[-−(]?\d+(?:[., \xa0\u202f]\d{3})*([.,])\d\d?\D*", c) for c in cells)
    marks = [ending[1] for ending in endings if ending]
    return marks.count(",") > marks.count(".")


def dates(cell: Cell, orders: Iterable[DateOrder] = ("ymd", "dmy", "mdy")) -> dict[DateOrder, date]:
    """What the cell means in each order that makes a date of it."""
    if certain := _certain_date(cell):
        return dict.fromkeys(orders, certain)
    spelt = text(cell)
    readings: dict[DateOrder, date] = {}
    if found := _ANY_ORDER.match(spelt):
        for order in orders:
            parts = dict(zip(order, (found[1], found[3], found[4]), strict=True))
            if len(parts["d"]) <= 2 and len(parts["y"]) > 1 and (found[2], order) != (".", "mdy"):
                with suppress(ValueError):
                    readings[order] = date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
    return readings


def date_orders(cells: Iterable[str]) -> list[DateOrder]:
    """The orders that fit every date like 01/02/2026 or 26-09-01 in one table."""
    spelt = [cell for cell in cells if _ANY_ORDER.match(cell.strip())]
    readings = [reading for reading in map(dates, spelt) if reading]
    spans: dict[DateOrder, timedelta] = {}
    orders: list[DateOrder] = ["ymd", "dmy", "mdy"]
    for order in orders:
        if readings and all(order in reading for reading in readings):
            days = [reading[order] for reading in readings]
            spans[order] = max(days) - min(days)
    # 26-09-01 to 26-09-30 is a month, not the 26th of September in thirty years.
    if "ymd" in spans and spans["ymd"] == min(spans.values()) and (spans["ymd"] or "-" in spelt[0]):
        return ["ymd"]
    return [order for order in spans if order != "ymd"] or orders


def dates_in(sentence: str) -> list[date]:
    """The full dates in a title."""
    return [
        day for found in _YEAR_FIRST.finditer(sentence) for day in dates(found[0], ["ymd"]).values()
    ]


def month_in(sentence: str) -> date | None:
    """The first day of a month written as `2026年9月`, `2026年九月`, `202609` or `Sep 2026`."""
    found = _MONTH.search(in_digits(sentence).casefold())
    if not found:
        return None
    if found["year"]:
        return date(int(found["year"]), int(found["month"]), 1)
    month = _MONTHS.index(found[3]) + 1 if found[3] else int(found[4])
    return date(int(found[5]), month, 1) if 1 <= month <= 12 else None


def in_digits(sentence: str) -> str:
    """`二〇二六年十一月` as `2026年11月`."""

    def digits(found: re.Match[str]) -> str:
        return re.sub("十$", "10", found[0]).replace("十", "1").translate(_NUMERALS)

    return re.sub("[〇○零一二三四五六七八九十]+(?=[年月])", digits, sentence)


def times(cell: Cell) -> list[time]:
    """Every time of day in the cell, even run together as `08:5618:07`."""
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1) % 1
    spelt = text(cell).casefold()
    if isinstance(cell, float) or re.fullmatch(r"(0|\d{5})\.\d+", spelt):
        fraction = float(spelt) % 1
        return (
            [(_SERIAL_ZERO + timedelta(seconds=round(fraction * 86400))).time()] if fraction else []
        )
    found = []
    for afternoon, hour, minute, second, half in _TIME.findall(spelt.partition("+")[0]):
        hours = int(hour) % 12 + 12 * (half != "am") if afternoon or half else int(hour)
        found.append(time(0 if hours == 24 else hours, int(minute), int(second or 0)))
    return found


def _certain_date(cell: Cell) -> date | None:
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    spelt = text(cell).casefold()
    with suppress(ValueError):
        if found := _YEAR_FIRST.match(spelt):
            return date(*map(int, filter(None, found.groups())))
        if found := re.match(r"(\d\d)[-/](\d\d)[-/](\d\d) ?(星期|周)", spelt):  # DingTalk's
            return date(_year(found[1]), int(found[2]), int(found[3]))
        if found := _NAMED_DAY.search(spelt):
            month = _MONTHS.index(found[2] or found[3]) + 1
            return date(_year(found[5]), month, int(found[1] or found[4]))
        if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", spelt):
            return (_SERIAL_ZERO + timedelta(days=float(spelt))).date()
    return None


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)
