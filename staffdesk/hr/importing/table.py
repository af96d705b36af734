"""The one table reader: a layout names the fields, and rows hand them over as values."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import cache, cached_property

from staffdesk.errors import Invalid
from staffdesk.hr.importing import cells
from staffdesk.hr.importing.cells import Cell, DateOrder, Measure
from staffdesk.hr.importing.files import Sheet
from staffdesk.hr.importing.headers import Column, Header

Fields = Mapping[str, str]
"""For each field, patterns for its header as `headers.plain` spells it: spaced, the best first."""

# Under such a header, 姓名 is not the employee's name, and 开始日期 is not their first day.
_ABOUT_ANOTHER = re.compile(
    "(合同|协议|contract).*(开始|起始|结束|截止|终止|类型|状态|start|end|type|status)"
    "|(联系人|配偶|家属|家庭|亲属|子女|emergency|spouse).*(名|邮箱|证|电话|职[位务]|name|mail|phone)"
)


class Skip(Invalid):
    """This row cannot be used. The rest of its file can."""


def find(fields: Fields, header: Header) -> dict[str, list[Column]]:
    found = {
        field: list(
            dict.fromkeys(
                column
                for pattern in _compiled(patterns)
                for column in header.columns
                if pattern.fullmatch(column.full_name)
                or (pattern.fullmatch(column.name) and not _ABOUT_ANOTHER.search(column.full_name))
            )
        )
        for field, patterns in fields.items()
    }
    return {field: columns for field, columns in found.items() if columns}


@cache
def _compiled(patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in patterns.split()]


class Table:
    def __init__(self, sheet: Sheet, header: Header, fields: Fields) -> None:
        self.sheet = sheet
        self.header = header
        self.columns = find(fields, header)
        # A month of records is the same few hundred dates, times and figures over and over.
        self.text = cache(cells.text)
        self.times = cache(cells.times)
        self.quantity = cache(self._quantity)
        self.day = cache(self._day)

    @property
    def titles(self) -> tuple[str, ...]:
        return (*self.header.titles, self.sheet.name)

    def __contains__(self, field: str) -> bool:
        return field in self.columns

    def __iter__(self) -> Iterator[Row]:
        width = max((column.index + 1 for column in self.header.columns), default=0)
        for number, line in self.sheet.lines():
            if number > self.header.last_row and any(line):
                padded = line if len(line) >= width else [*line, *[""] * (width - len(line))]
                yield Row(self, number, padded)

    def _quantity(self, cell: Cell) -> tuple[Decimal, Measure | None] | None:
        in_doubt = isinstance(cell, str) and re.search(r",|\.\d{3}(?!\d)", cell)
        return cells.quantity(cell, bool(in_doubt) and self._decimal_comma)

    def _day(self, cell: Cell) -> date | None:
        if re.fullmatch(r"|(次日 ?)?\d\d?:\d\d.*|0\.\d+", self.text(cell)):
            return None  # a time of day alone: the date is in another column
        readings = set(cells.dates(cell).values())
        if len(readings) > 1:
            readings = set(cells.dates(cell, self._date_orders).values())
        if len(readings) > 1:
            raise Invalid("import_date_order", value=self.text(cell))
        if not readings or not 1940 < min(readings).year < 2100:
            raise ValueError(cell)
        return readings.pop()

    @cached_property
    def _decimal_comma(self) -> bool:
        return cells.has_decimal_comma(self._spellings)

    @cached_property
    def _date_orders(self) -> list[DateOrder]:
        return cells.date_orders(self._spellings)

    @cached_property
    def _spellings(self) -> set[str]:
        return {cell for row in self for cell in row.cells if isinstance(cell, str)}


@dataclass(slots=True)
class Row:
    """Reads a field's first column that has a value, or one given column."""

    table: Table
    number: int
    cells: Sequence[Cell]

    def text(self, field: str | Column) -> str:
        return self._first(field, self.table.text, "")[0] or ""

    def day(self, field: str | Column) -> date | None:
        return self._first(field, self.table.day, "import_not_a_date")[0]

    def times(self, field: str | Column) -> list[time]:
        return self._first(field, self.table.times, "import_not_a_time")[0] or []

    def quantity(self, field: str | Column) -> tuple[Decimal, Measure | None] | None:
        """With the unit that the cell names, or else its header."""
        found, column = self._first(field, self.table.quantity, "import_not_a_number")
        return (found[0], found[1] or column.unit) if found and column else None

    def _first[T](
        self, field: str | Column, read: Callable[[Cell], T], fault: str
    ) -> tuple[T | None, Column | None]:
        for column in self.table.columns.get(field, ()) if isinstance(field, str) else (field,):
            cell = self.cells[column.index]
            if cell == "":
                continue
            try:
                if value := read(cell):
                    return value, column
            except ValueError:
                raise Skip(fault, column=column.label, value=masked(cells.text(cell))) from None
        return None, None


def masked(value: str) -> str:
    """Fit to quote in a report: short, and never an id card or bank number."""
    return re.sub(r"\d[\d ]{9,}[\dxX]", "…", value)[:40]
