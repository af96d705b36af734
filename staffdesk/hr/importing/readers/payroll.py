"""Payslips. Every company's columns differ, so each column of amounts becomes a line."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import partial

from staffdesk.errors import Invalid
from staffdesk.hr.importing import cells
from staffdesk.hr.importing.batch import Batch, Mention
from staffdesk.hr.importing.headers import Column
from staffdesk.hr.importing.table import Row, Skip, Table
from staffdesk.hr.records import Payslip

_NOT_EARNED = re.compile(
    "(发放|发薪|制表|导出|打印|生成)(日期|时间|月份).*|(pay"
    " date|paid|export|print|generat|creat).*",
    re.I,
)


def read(batch: Batch, tables: list[Table]) -> None:
    for table in tables:
        month = _month(table.titles)
        if month is None and "month" not in table and next(iter(table), None):
            month = _month((batch.file,))
            if month is None:
                raise Invalid("import_no_month")
            batch.note("month_from_name", month=f"{month:%Y-%m}")
        batch.each(table, partial(_payslip, batch, month, _lines(table)))


def _month(titles: tuple[str, ...]) -> date | None:
    """The month earned. A period says that; a bare month in another title may be the month paid."""
    titles = tuple(_NOT_EARNED.sub("", title) for title in titles)
    for title in titles:
        days = cells.dates_in(title)
        if len(days) == 2 and 0 < (days[1] - days[0]).days <= 35:
            return (days[0] + (days[1] - days[0]) / 2).replace(day=1)
    # A year's workbook may give the year in each title, and name each sheet for its month.
    year = re.search(r"20\d\d", " ".join(titles))
    by_sheet = (f"{year[0]}年{title}" for title in titles if year and "月" in title[:3])
    return next(filter(None, map(cells.month_in, (*titles, *by_sheet))), None)


def _lines(table: Table) -> dict[Column, str]:
    """The columns that are mostly amounts, and never one that holds an account number."""
    others = {
        c for field, found in table.columns.items() if field not in ("gross", "net") for c in found
    }
    amounts, words = Counter[Column](), Counter[Column]()
    columns = [column for column in table.header.columns if column not in others]
    for row in table:
        for column in columns:
            try:
                amounts[column] += bool(row.quantity(column))
            except Skip:
                words[column] += 1
    repeated = Counter(column.label for column in columns)
    return {
        column: column.label
        if repeated[column.label] == 1
        else f"{column.group} {column.label}".strip()
        for column in columns
        if amounts[column] >= max(words[column], 1)
    }


def _payslip(
    batch: Batch, titled: date | None, lines: dict[Column, str], row: Row, _who: Mention
) -> Iterator[Payslip]:
    amounts = []
    for column, label in lines.items():
        try:
            if (amount := _money(row, column)) is not None:
                amounts.append((label, amount))
        except Skip as fault:
            batch.note("left_empty", row=row.number, fault=fault.message(batch.language))
    gross, net = (
        _money(row, row.table.columns[field][0]) if field in row.table else None
        for field in ("gross", "net")
    )
    yield Payslip("", _earned(row, titled), batch.layout, gross, net, tuple(amounts))


def _earned(row: Row, titled: date | None) -> date:
    spelt = row.text("month")
    if not spelt and titled:
        return titled
    if (
        isinstance(cell := row.cells[row.table.columns["month"][0].index], float)
        and 1900 < cell < 2100
    ):
        spelt = f"{cell:.2f}"  # 2026.10, which a spreadsheet holds as 2026.1
    if found := re.fullmatch(r"(1[0-2]|0?[1-9])(月份?)?", cells.in_digits(spelt)):
        year = re.search(r"20\d\d", " ".join((row.text("year"), *row.table.titles)))
        spelt = f"{year[0]}-{found[1]}" if year else ""
    if month := _month((spelt,)):
        return month
    with suppress(Skip):
        if day := row.day("month"):
            return day.replace(day=1)
    raise Skip("import_no_month")


def _money(row: Row, column: Column) -> Decimal | None:
    found = row.quantity(column)
    # A formula's result has more places than the sheet shows, or than was paid.
    return found[0].quantize(Decimal("0.01"), ROUND_HALF_UP) if found else None
