"""A row for each person and day. The source's own figures are kept, never worked out again."""

import re
from collections.abc import Iterator
from datetime import time
from decimal import Decimal
from functools import partial

from staffdesk.hr.figures import ZERO
from staffdesk.hr.importing.batch import Batch, Mention
from staffdesk.hr.importing.cells import Measure
from staffdesk.hr.importing.headers import Column
from staffdesk.hr.importing.readers.day_in_words import REST, completed
from staffdesk.hr.importing.table import Row, Skip, Table
from staffdesk.hr.records import AttendanceDay, DayKind, LeaveTaken

ONE = Decimal(1)
_KINDS: dict[str, DayKind] = {"工作日": "workday", "休息日": "rest_day", "节假日": "holiday"}
_YES_OR_NO = {"是": ONE, "yes": ONE, "true": ONE, "否": ZERO, "no": ZERO, "false": ZERO}
_EXPORTED = ("每日统计", "每日汇总", "概况统计与打卡明细")
_KNOWN_RESULT = re.compile(
    "正常|出勤|迟到|早退|缺卡|旷工|缺勤|打卡|补卡|假|休|外出|外勤|出差|加班|未排班|异常"
    "|normal|present|on time|ok|late|early|miss|absent|leave|off|rest|holiday|weekend|trip|remote",
    re.I,
)


def read(batch: Batch, tables: list[Table]) -> None:
    # Where someone has added an edited copy, the export's own sheet counts.
    for table in sorted(tables, key=lambda table: table.sheet.name not in _EXPORTED):
        batch.each(table, partial(_days, batch, leave_columns(batch, table)))


def leave_columns(batch: Batch, table: Table) -> list[tuple[Column, str]]:
    """The columns that each hold one type of leave. Types and units are the company's own."""
    taken = {column for columns in table.columns.values() for column in columns}
    found = []
    for column in table.header.columns:
        name = re.sub("(天数|时长|小时数?|days|hours)$", "", column.name)
        grouped = column.group in ("请假", "假勤统计") and column.unit and name != "外出"
        named = batch.company.leave_type(name) or (column.unit and name.endswith("假"))
        if column not in taken and name != "holiday" and (grouped or named):
            found.append((column, name))
        elif column not in taken and name.endswith("假半天"):
            batch.note("half_days", column=column.label)
    return found


def _days(
    batch: Batch, leave: list[tuple[Column, str]], row: Row, _who: Mention
) -> Iterator[AttendanceDay]:
    day = stated_day(batch, leave, row)
    results = [text for column in row.table.columns.get("result", ()) if (text := row.text(column))]
    for result in results:
        if not _KNOWN_RESULT.search(result):
            batch.note("unknown_result", result=result[:40])
    if batch.layout == "attendance":
        yield completed(
            batch.company, day, " ".join(results), "in" in row.table and "out" in row.table
        )
    elif row.text("shift") or day.first_in or day.last_out or day.present_days or day.leave:
        punched = ONE if day.first_in or day.last_out else ZERO
        yield day if "present" in row.table else day._replace(present_days=punched)
    else:
        yield day._replace(
            present_days=None
        )  # not employed or not scheduled: any source may fill it


def stated_day(batch: Batch, leave: list[tuple[Column, str]], row: Row) -> AttendanceDay:
    """In a column of figures an empty cell is 0. With no such column the figure is unknown."""
    day = row.day("day")
    if day is None:
        raise Skip("import_no_date")
    total = partial(_total, batch, row)
    late, early = total("late", "minutes"), total("early", "minutes")
    late_count = _count(total("late_count"), late)
    if total("absent_late"):
        late_count = late_count or 1
    worked = batch.measure(row, "worked", "minutes", _worked_unit(batch))
    overtime, paid, kind = _overtime(batch, row)
    first_in, last_out = _punches(row)
    return AttendanceDay(
        "",
        day,
        batch.layout,
        scheduled=_scheduled(batch, row),
        present_days=batch.measure(row, "present", "days")
        or (ZERO if "present" in row.table else None),
        first_in=first_in.isoformat("minutes") if first_in else None,
        last_out=last_out.isoformat("minutes") if last_out else None,
        work_minutes=_whole(worked),
        late_count=late_count,
        late_minutes=_whole(late),
        early_count=_count(total("early_count"), early),
        early_minutes=_whole(early),
        missing_punches=_whole(total("missing")),
        absent_days=_absent(batch, row),
        trip_days=total("trip", "days"),
        overtime_hours=overtime,
        overtime_paid_hours=paid,
        overtime_kind=kind,
        leave=tuple(_leave(batch, leave, row)),
    )


def _total(batch: Batch, row: Row, field: str, unit: Measure | None = None) -> Decimal | None:
    columns = row.table.columns.get(field)
    if columns is None:
        return None
    total = ZERO
    for column in columns:
        if row.cells[column.index] != "" and (found := row.quantity(column)):
            total += batch.convert(found[0], found[1] or unit, unit) if unit else found[0]
    if not 0 <= total <= 10_000:
        raise Skip("import_implausible", column=columns[0].label)
    return total


def _absent(batch: Batch, row: Row) -> Decimal | None:
    if "absent" not in row.table:
        return None
    if (said := row.text("absent").casefold()) in _YES_OR_NO:
        return _YES_OR_NO[said]
    return min(batch.measure(row, "absent", "days") or ZERO, ONE)


def _count(stated: Decimal | None, minutes: Decimal | None) -> int | None:
    return _whole(stated) if stated is not None or minutes is None else int(minutes > 0)


def _whole(amount: Decimal | None) -> int | None:
    return None if amount is None else round(amount)


def _worked_unit(batch: Batch) -> Measure:
    return "minutes" if batch.layout == "dingtalk_attendance" else "hours"


def _punches(row: Row) -> tuple[time | None, time | None]:
    columns = row.table.columns
    first = next(iter(row.times("in")), None)
    outs = [times[-1] for column in columns.get("out", ()) if (times := row.times(column))]
    # WeCom's 最晚 is the day's last punch; elsewhere the last period's is.
    last = outs[0 if "最晚" in columns["out"][0].name else -1] if outs else None
    if first and first == last:  # one punch, given as both the earliest and the latest
        on_leaving = len(columns["in"]) > 1 and not row.times(columns["in"][-1])
        return (None, last) if on_leaving else (first, None)
    return first, last


def _scheduled(batch: Batch, row: Row) -> bool | None:
    shift = row.text("shift")
    if REST.match(shift) or batch.measure(row, "rest", "days"):
        return False
    if "due" in row.table:
        return bool(batch.measure(row, "due", "days"))
    if not shift:
        return None if batch.layout == "attendance" or "shift" not in row.table else False
    return None if shift == "自由工时" else True


def _overtime(batch: Batch, row: Row) -> tuple[Decimal | None, Decimal | None, DayKind | None]:
    hours = batch.measure(row, "overtime", "hours")
    columns = row.table.columns.get("overtime_by_kind", ())
    parts = {
        column.full_name: batch.convert(found[0], found[1] or "hours", "hours")
        for column in columns
        if row.cells[column.index] != "" and (found := row.quantity(column)) and found[0]
    }
    if hours is None and parts:
        hours = sum(parts.values(), ZERO)
    if not hours:
        credits_overtime = batch.layout != "attendance" and "overtime" in row.table
        return ZERO if credits_overtime else hours, None, None
    says_paid = any(re.search("加班费|调休", column.name) for column in columns)
    paid = sum((part for name, part in parts.items() if name.endswith("加班费")), ZERO)
    main = max(parts, key=parts.__getitem__, default="")
    kind = next((kind for word, kind in _KINDS.items() if word in main), None)
    return hours, paid if says_paid else None, kind


def _leave(batch: Batch, leave: list[tuple[Column, str]], row: Row) -> Iterator[LeaveTaken]:
    amounts = [
        (name, row.quantity(column)) for column, name in leave if row.cells[column.index] != ""
    ]
    if not any(found and found[0] for _, found in amounts):
        name = row.text("leave_type")
        amounts = [(name or "请假", row.quantity("leave") or ((ONE, "days") if name else None))]
    for name, found in amounts:
        if found and found[0]:
            unit = found[1] or ("days" if found[0] <= 1 else "hours")
            if unit == "minutes":
                yield LeaveTaken(name, batch.convert(found[0], unit, "hours"), "hours")
            else:
                yield LeaveTaken(name, found[0], unit)
