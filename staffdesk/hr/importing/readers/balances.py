"""Leave balances, from sheets that are nearly always made by hand."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import pairwise

from staffdesk.errors import Invalid
from staffdesk.hr.importing import cells
from staffdesk.hr.importing.batch import Batch, Mention
from staffdesk.hr.importing.headers import Column
from staffdesk.hr.importing.readers import roster
from staffdesk.hr.importing.table import Row, Skip, Table
from staffdesk.hr.records import StatedBalance, Unit

_FIGURES = {
    "opening": "(上一?年度?|去年|期初)(结转|剩余|结余|余额|未休)?|结转|opening(balance)?|(carried"
    "|carry|brought)(over|forward)?",
    "remaining": "剩余(可休|可用)?|余额|结余|可用|未休|remaining(balance)?|balance|left(?!on)"
    "|available",
    "taken": "(累计)?已(休|使?用|请)|使用|taken|used",
    "earned": "应[休享有]|可休|享有|累计|额度|发放|总|entitle(d|ment)|earned|granted|accrued"
    "|allowance",
}
_FILLER = r"本年度?|当年|今年|当前|(20\d\d)年?度?|天数|小时数?|时长|假期|days|hours|^leave$"
_LEAVE = "(假|调休|leave|lieu|pto|vacation|toil)"
REMAINING = f"(?!上年|去年).*({_FIGURES['remaining']}).*"
BALANCE = (
    f"(?=.*{_LEAVE}).*({'|'.join(_FIGURES.values())}).*"
    f" ({_FIGURES['remaining']})(天数|小时数?|days|hours)?"
    " 年休?假(天数)?"
)

Figures = dict[str, dict[str, Column]]
"""For each type of leave, its columns. The type is empty where a row or the title names it."""


def read(batch: Batch, tables: list[Table]) -> None:
    for table in tables:
        figures = _figures(batch, table)
        headers = ", ".join(column.label for column in table.columns["balance"])
        if figures:
            batch.each(table, partial(_balances, batch, figures, _as_of(table)))
        elif "hired_on" in table and len(tables) == 1 and not _titled(table):
            batch.layout = "roster"  # that lists what is granted
            batch.note("not_balances", headers=headers)
            roster.read(batch, tables)
        else:
            raise Invalid("import_no_balance", headers=headers)


def _titled(table: Table) -> bool:
    return bool(re.search("余额|剩余|balance", " ".join(table.titles), re.I))


def _figures(batch: Batch, table: Table) -> Figures:
    figures: Figures = defaultdict(dict)
    # A gap after a header may be a merged cell, whose lower row was not found.
    gapless = all(b.index == a.index + 1 for a, b in pairwise(table.header.columns))
    titled = gapless and _titled(table)
    others = {
        c
        for field, found in table.columns.items()
        if field not in ("balance", "figures")
        for c in found
    }
    for column in table.header.columns:
        if column in others:
            continue
        figure = next(
            (name for name, words in _FIGURES.items() if re.search(words, column.name)), None
        )
        rest = re.sub("|".join((*_FIGURES.values(), _FILLER)), "", column.name)
        names = [
            name for name in (rest, re.sub(_FILLER, "", column.group)) if _is_leave(batch, name)
        ]
        if figure is None and titled and names[:1] == [rest]:
            figure = "remaining"  # 年假(天) under the title 假期余额
        if figure and (names or not rest):
            kind = names[0] if names else ""
            known = batch.company.leave_type(kind)
            if figures[known.zh if known else kind].setdefault(figure, column) != column:
                if figure != "remaining":
                    continue
                raise Invalid("import_two_balances", column=column.label)
    return {
        kind: columns
        for kind, columns in figures.items()
        if "remaining" in columns or {"earned", "taken"} <= columns.keys()
    }


def _is_leave(batch: Batch, name: str) -> bool:
    return bool(name and (batch.company.leave_type(name) or re.search(".(假|leave)$", name)))


def _as_of(table: Table) -> date | None:
    for title in sorted(table.titles, key=lambda t: not re.search("截[至止]|as (of|at)", t, re.I)):
        if days := cells.dates_in(re.split("截[至止]|as of|as at", title, flags=re.I)[-1]):
            return days[-1] if re.search("[至~]|to", title) and "截" not in title else days[0]
        if found := re.search(r"(20\d\d)年.*截[至止]到?(\d\d?)月(\d\d?)日", title):
            return next(iter(cells.dates("-".join(found.groups())).values()), None)
        if found := re.search("as (?:of|at) (.*)", title, re.I):
            return table.day(found[1].strip(":)")) if cells.dates(found[1]) else None
        if month := cells.month_in(title):
            return month.replace(day=calendar.monthrange(month.year, month.month)[1])
    return None


def _balances(
    batch: Batch, figures: Figures, titled: date | None, row: Row, who: Mention
) -> Iterator[StatedBalance]:
    as_of = row.day("as_of") or titled or _assumed_day(batch, row)
    for kind, columns in figures.items():
        name = kind or row.text("leave_type") or _named_in_title(batch, row.table)
        stated = {
            figure: found for figure, column in columns.items() if (found := row.quantity(column))
        }
        if not stated:
            continue  # not applicable to this person
        said = [unit for _, unit in stated.values()] + [
            cells.UNITS.get(row.text("unit").casefold())
        ]
        unit: Unit = "days" if next(filter(None, said), "days") == "days" else "hours"
        amounts = {
            figure: batch.convert(n, given or unit, unit) for figure, (n, given) in stated.items()
        }
        if "remaining" not in amounts:
            if "remaining" in columns or "earned" not in amounts:
                batch.note(
                    "left_empty",
                    row=row.number,
                    fault=Skip("import_no_remaining", kind=name).message(batch.language),
                )
                continue
            zero = Decimal(0)
            amounts["remaining"] = (
                amounts.get("opening", zero) + amounts["earned"] - amounts.get("taken", zero)
            )
        known = batch.company.leave_type(name)
        yield StatedBalance(
            *("", known.zh if known else name[:64], as_of, batch.layout, unit),
            remaining=amounts["remaining"],
            opening=amounts.get("opening"),
            earned=amounts.get("earned"),
            taken=amounts.get("taken"),
            opening_expires_on=row.day("expires"),
        )
    batch.people.setdefault(who, roster.facts(batch, row))


def _assumed_day(batch: Batch, row: Row) -> date:
    """Today, or the end of the past year that the sheet is about."""
    found = re.search(r"\b20\d\d(?!\d)", " ".join((row.text("year"), *row.table.titles)), re.A)
    year = int(found[0]) if found else batch.today.year
    day = min(max(batch.today, date(year, 1, 1)), date(year, 12, 31))
    batch.undated = True
    batch.note("undated", day=day)
    return day


def _named_in_title(batch: Batch, table: Table) -> str:
    titles = " ".join(table.titles).casefold()
    for kind in batch.company.leave_types:
        if any(name.casefold() in titles for name in (kind.zh, kind.en, *kind.also)):
            return kind.zh
    raise Skip("import_no_leave_type")
