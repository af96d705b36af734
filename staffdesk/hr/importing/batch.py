"""What one file says, before anything is known about who is who in the database."""

import hmac
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from staffdesk.hr.company import Company
from staffdesk.hr.importing.cells import Measure
from staffdesk.hr.importing.table import Row, Skip, Table
from staffdesk.hr.records import (
    AttendanceDay,
    LeaveRequest,
    OvertimeApproval,
    Payslip,
    StatedBalance,
)
from staffdesk.texts import Language, say

KEY_KINDS = ("dingtalk", "wecom", "id_card", "employee_no", "clock", "email")
"""The surest first."""
PLACE = "place"
"""Not a key: the department, which tells namesakes apart in a file that has no keys."""

_NAMING = ("name", "given_name", "family_name", *KEY_KINDS)
LEAVER = re.compile(r" ?[(\[]已?离职[)\]]$")
_TOTAL = re.compile(r"(.{0,8}(合 ?计|总 ?计|小 ?计)|汇总|(grand |sub ?)?totals?|sum):?", re.I)
_FOOTNOTE = re.compile(r"(注|备注|说明|制表人?|审核人?|notes?) ?:.*|.*。.*", re.I)

Facts = dict[str, Any]


class Mention(NamedTuple):
    """Someone as a row names them."""

    name: str
    keys: tuple[tuple[str, str], ...]


class Punch(NamedTuple):
    person_id: str
    at: datetime


Record = AttendanceDay | Punch | OvertimeApproval | LeaveRequest | StatedBalance | Payslip


class Entry(NamedTuple):
    """A record whose `person_id` is still empty."""

    sheet: str
    row: int
    who: Mention
    record: Record


class Skipped(NamedTuple):
    row: int
    reason: str


@dataclass
class Batch:
    file: str
    company: Company
    today: date
    secret: bytes = field(repr=False)
    language: Language
    progress: Callable[[float], None]
    """Is told the share of the import that is done. Reading is the first half."""
    layout: str = ""
    people: dict[Mention, Facts] = field(default_factory=dict)
    rows: Counter[Mention] = field(default_factory=Counter)
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    unusable: Skipped | None = None
    """The first row that was meant as a record, and could not be read as one."""
    undated: bool = False
    """The file does not say when its balances stood, so today was taken."""
    _mentions: dict[tuple[object, ...], Mention] = field(default_factory=dict)

    def note(self, key: str, **values: object) -> None:
        self.notes[say(self.language, f"import.{key}", **values)] = None

    def skip(self, sheet: str, row: int, reason: Skip) -> None:
        where = f"{sheet}: " if sheet else ""
        self.skipped.append(Skipped(row, where + reason.message(self.language)))
        if reason.code not in ("import_total", "import_nobody"):
            self.unusable = self.unusable or self.skipped[-1]

    def each(self, table: Table, read: Callable[[Row, Mention], Iterable[Record]]) -> None:
        """Add what `read` makes of each row. A row is taken whole, or listed as skipped."""
        fields = (*_NAMING, "department", "hired_on")
        naming = [column for field in fields for column in table.columns.get(field, ())]
        sheet = table.sheet.name
        for row in table:
            if row.number % 500 == 0:
                self.progress(min(row.number / table.sheet.height, 1) / 2)
            spelt = (sheet, *[row.cells[column.index] for column in naming])
            try:
                if (who := self._mentions.get(spelt)) is None:
                    if _says_nothing(row):
                        continue
                    who = self._mentions[spelt] = self._mention(row)
                self.entries += [Entry(sheet, row.number, who, each) for each in read(row, who)]
            except Skip as reason:
                self.skip(sheet, row.number, reason)
                continue
            self.rows[who] += 1
            if who not in self.people and self.layout != "roster":
                self.people[who] = self._facts(row)

    def measure(
        self, row: Row, field: str, unit: Measure, assumed: Measure | None = None
    ) -> Decimal | None:
        """The field in `unit`. A number with no unit of its own is in `assumed`, or `unit`."""
        found = row.quantity(field)
        return self.convert(found[0], found[1] or assumed or unit, unit) if found else None

    def convert(self, amount: Decimal, given: Measure, wanted: Measure) -> Decimal:
        if given == wanted:
            return amount
        minutes = {"minutes": 1, "hours": 60, "days": 60 * self.company.hours_per_day}
        return round(amount * minutes[given] / minutes[wanted], 6)  # type: ignore[operator]

    def _mention(self, row: Row) -> Mention:
        in_parts = f"{row.text('given_name')} {row.text('family_name')}".strip()
        name = LEAVER.sub("", row.text("name") or in_parts)
        name = re.sub(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])", "", name)  # 张 三
        best = {kind: row.table.columns[kind][0] for kind in KEY_KINDS if kind in row.table}
        given = {kind: value for kind, column in best.items() if (value := row.text(column))}
        if any(_TOTAL.fullmatch(value) for value in (name, *given.values())):
            raise Skip("import_total")
        keys = {kind: key for kind, value in given.items() if (key := self._key(kind, value, name))}
        filled = [text for text in map(row.table.text, row.cells) if text]
        remark = any(map(_FOOTNOTE.fullmatch, (name, *given.values())))
        if not (name or keys) or remark or len(filled) == 1:
            raise Skip("import_total" if _TOTAL.fullmatch(filled[0]) else "import_nobody")
        if len(name) > 100 or any(len(key) > 60 + 140 * (k == "email") for k, key in keys.items()):
            raise Skip("import_too_long")
        place = row.text("department")
        if self.layout == "roster" and not keys:
            with suppress(Skip):
                place += f" {row.day('hired_on') or ''}"
        return Mention(name, tuple(keys.items()) or ((PLACE, place),))

    def _key(self, kind: str, value: str, name: str) -> str | None:
        if re.fullmatch(r"\d(\.\d+)?e\+\d+", value, re.I) or value.startswith("#"):
            self.note("rounded_key")  # the digits that told people apart are gone
            return None
        if kind == "email":
            return value.casefold() if "@" in value else None
        if kind == "id_card":
            # A partly hidden number is shared by many people, so it counts only with the name.
            whole = value.upper().replace(" ", "") + (name if "*" in value else "")
            digest = hmac.new(self.secret, whole.encode(), "sha256").hexdigest()[:32]
            return digest if len(value) > 5 else None
        value = re.sub(r"^(\d+)\.0$", r"\1", value)
        return value.lstrip("0") or "0" if kind == "clock" else value

    def _facts(self, row: Row) -> Facts:
        department = row.text("department")
        if self.layout == "wecom_daily":  # company/department/team
            department = department.partition("/")[2].replace("/", "-")
        facts: Facts = {"department": department, "title": row.text("title")}
        left = bool(LEAVER.search(row.text("name")))
        if left or self.layout.startswith("dingtalk"):  # which marks every leaver
            facts |= {"left": left, "as_of": self.today.isoformat()}
        return {fact: value for fact, value in facts.items() if value != ""}


def _says_nothing(row: Row) -> bool:
    """Spaces, a template's numbering or its formulas' zeros, or the header over again."""
    filled = {text for text in map(row.table.text, row.cells) if text}
    naming = [column for field in _NAMING for column in row.table.columns.get(field, ())]
    if named := [column for column in naming if row.text(column)]:
        return all(row.text(column).casefold() == column.label.casefold() for column in named)
    return len(filled - {"0"}) <= 1 and all(text.isdigit() for text in filled)
