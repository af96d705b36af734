"""Tells from its content which layout a file is, and finds that layout's tables in it."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from staffdesk.errors import Invalid
from staffdesk.hr.importing import cells, headers
from staffdesk.hr.importing.files import Line, Sheet
from staffdesk.hr.importing.headers import Column, Header
from staffdesk.hr.importing.layouts import ATTLOG, CLOCK_REPORT, LAYOUTS, WHO, Layout
from staffdesk.hr.importing.readers import clock
from staffdesk.hr.importing.table import Table, find, masked

_HEADER_WITHIN = 30  # rows that are not empty
_NAMES_PEOPLE = re.compile(
    "|".join(" ".join((*WHO.values(), "[账帐]号 id lastname")).split())
).fullmatch
# A roster's other sheets name relatives and former employers under the same headers.
_NOT_STAFF = re.compile(
    "家庭|家属|亲属|联系人|(工作|教育|学习|入职前)经历|培训|证书|奖惩|family|education", re.I
)
_NAMING = {*WHO, "family_name"}
_REPEATS = {name for layout in LAYOUTS for name in layout.beside}


@dataclass
class Recognised:
    layout: Layout
    tables: list[Table] = field(default_factory=list)
    left_out: dict[str, str | None] = field(default_factory=dict)
    """Each sheet that is not read, and the layout that it would be in a file of its own."""


def recognise(
    sheets: Mapping[str, Callable[[], Sheet]], company_headers: Mapping[str, tuple[str, ...]]
) -> Recognised:
    """Raises Invalid, naming the headers found and the nearest layout, for an unknown file."""
    own_names = {
        headers.plain(name)[0]: headers.plain(known)[0]
        for known, names in company_headers.items()
        for name in names
    }
    found: dict[str, Recognised] = {}
    layout_of: dict[str, str | None] = {}
    tops: list[list[Line]] = []
    for name in sorted(sheets, key=_REPEATS.__contains__):
        if any(_repeats(name, each.layout) for each in found.values()):
            continue  # not even loaded: they are most of a large export
        sheet = sheets[name]()
        top = _top(sheet)
        if match := _match(sheet, top, own_names):
            layout, table = match
            found.setdefault(layout.name, Recognised(layout)).tables.append(table)
        if top:
            layout_of[name] = match[0].name if match else None
            tops.append(top)
    if not found:
        raise _unknown(tops, own_names)
    best = max(found.values(), key=_claim)
    best.left_out = {
        name: layout
        for name, layout in layout_of.items()
        if layout != best.layout.name and not _repeats(name, best.layout)
    }
    return best


def _repeats(sheet: str, layout: Layout) -> bool:
    is_card = layout is CLOCK_REPORT and re.fullmatch(r"\d+([.,]\d+)*", sheet)
    return sheet in layout.beside or bool(is_card)


def _claim(found: Recognised) -> tuple[bool, bool, int, int]:
    filled = any(next(iter(table), None) for table in found.tables)
    order = LAYOUTS.index(found.layout) if found.layout in LAYOUTS else len(LAYOUTS)
    return filled, found.layout.vendor, len(found.tables), -order


def _top(sheet: Sheet) -> list[Line]:
    filled = (line for line in sheet.lines() if any(str(cell).strip() for cell in line[1]))
    return list(islice(filled, _HEADER_WITHIN))


def _match(
    sheet: Sheet, top: list[Line], own_names: Mapping[str, str]
) -> tuple[Layout, Table] | None:
    if header := clock.calendar_header(top):
        return CLOCK_REPORT, Table(sheet, header, CLOCK_REPORT.fields)
    candidates = list(headers.candidates(top, _NAMES_PEOPLE, own_names))
    for layout in LAYOUTS:
        if layout.kind == "people" and _NOT_STAFF.search(sheet.name):
            continue
        for header in candidates:
            columns = find(layout.fields, header)
            if columns.keys() & _NAMING and not _lacking(layout, columns):
                if "!figures" in layout.needs and not _only_people(header, columns, sheet):
                    continue
                return layout, Table(sheet, header, layout.fields)
    if not candidates and (header := clock.attlog_header(top)):
        return ATTLOG, Table(sheet, header, ATTLOG.fields)
    return None


def _lacking(layout: Layout, columns: Mapping[str, list[Column]]) -> list[str]:
    return [
        need
        for need in layout.needs.split()
        if need.startswith("!") == any(name in columns for name in need.lstrip("!").split("|"))
    ]


def _only_people(header: Header, columns: Mapping[str, list[Column]], sheet: Sheet) -> bool:
    """Any list has names and departments. It is a roster if it has little else, or says so."""
    says_so = "名册|通讯录|(员工|人员)(信息|主表|名单|档案)|roster|directory|employees|staff"
    known = {column for found in columns.values() for column in found}
    titled = re.search(says_so, " ".join((*header.titles, sheet.name)), re.I)
    return bool(titled) or len(known) >= 0.7 * len(header.columns)


def _unknown(tops: list[list[Line]], own_names: Mapping[str, str]) -> Invalid:
    def tried() -> Iterator[tuple[int, int, Header, Layout, list[str]]]:
        for top in tops:
            found = list(headers.candidates(top, _NAMES_PEOPLE, own_names))
            for header in found or islice(headers.candidates(_widest(top), bool, own_names), 1):
                for layout in LAYOUTS:
                    columns = find(layout.fields, header)
                    lacking = [need for need in _lacking(layout, columns) if need[0] != "!"]
                    lacking += [] if columns.keys() & _NAMING else ["employee_no|name"]
                    columns.pop("figures", None)
                    fitting = len({column for each in columns.values() for column in each})
                    if lacking:
                        yield fitting - len(lacking), not layout.vendor, header, layout, lacking

    nearest = max(tried(), key=lambda each: each[:2], default=None)
    if nearest is None:
        return Invalid("import_no_table" if tops else "import_empty")
    *_, header, layout, lacking = nearest
    labels = [masked(column.label) for column in header.columns]
    monthly = layout.kind == "attendance" and lacking == ["day"]
    return Invalid(
        "import_no_days" if monthly else "import_unknown",
        headers=", ".join(labels[:40]) + ", …" * (len(labels) > 40),
        layout=layout.name,
        lacking=", ".join(need.replace("|", "/") for need in lacking),
    )


def _widest(top: list[Line]) -> list[Line]:
    return [max(top, key=lambda line: sum(bool(cells.text(cell)) for cell in line[1]))]
