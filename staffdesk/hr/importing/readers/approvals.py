"""Overtime and leave that were asked for in another system, or listed by hand."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

from staffdesk.hr.importing.batch import Batch, Mention
from staffdesk.hr.importing.follow_ups import AMENDS, REVOKES
from staffdesk.hr.importing.table import Row, Skip, Table
from staffdesk.hr.records import DayKind, Half, LeaveRequest, OvertimeApproval, Status, Unit

_STATUSES: dict[Status, str] = {
    "rejected": "已?(拒绝|驳回)|不同意|[未不]通过|rejected|declined|denied|refused",
    "cancelled": "已?(撤销|撤回|取消|终止|作废|删除)|通过后撤销|cancell?ed|withdrawn|revoked"
    "|terminated",
    "pending": "审批中|审核中|待审[批核]|未审批|进行中|已提交|pending|submitted|in progress",
    "amended": "已修改",
    "approved": "已?(同意|通过|批准)|审[批核]通过|已审批|approved|agreed?|accepted",
}
_DAY_KINDS: dict[DayKind, str] = {
    "holiday": "法定|节假日|holiday",
    "rest_day": "休息日|周末|rest|weekend",
    "workday": "工作日|平时|work|weekday",
}


def read(batch: Batch, tables: list[Table]) -> None:
    # A request recurs on several sheets. DingTalk's own are named in digits, and come first.
    tables = sorted(tables, key=lambda table: not table.sheet.name.isdigit())
    seen: dict[str, list[object]] = defaultdict(list)
    for table in tables:
        batch.each(table, partial(_request, batch, seen))


def _request(
    batch: Batch, seen: dict[str, list[object]], row: Row, who: Mention
) -> Iterator[LeaveRequest | OvertimeApproval]:
    start, status, subject = row.day("start"), _status(row), row.text("subject")
    if start is None:
        raise Skip("import_no_date")
    end = row.day("end") or start
    if not start <= end <= start + timedelta(days=730):
        raise Skip("import_bad_span")
    if row.text("worker") not in ("", who.name):
        raise Skip("import_for_others")
    leave_type = _leave_type(row)
    about = subject.rpartition("提交的")[2]
    if not leave_type and not (
        "加班" in about or "about_overtime" in row.table or batch.layout == "overtime"
    ):
        raise Skip("import_no_leave_type" if batch.layout == "leave" else "import_other_request")
    number = row.text("number") if batch.layout == "dingtalk_approval" else ""
    if re.search(r"e\+\d", number, re.I):
        number = ""  # rounded by a spreadsheet, so shared by unrelated requests
    key = row.text("id") or _digest(
        number or ([value.lstrip("0") for _, value in who.keys], who.name, start, _when(row)),
        subject,
        batch.layout,
    )
    key = key if len(key) <= 44 else _digest(key)
    if re.search(r"\[撤销\]$", subject):
        key, status = (
            key + REVOKES,
            "cancelled" if status in ("approved", "amended") else "rejected",
        )
    elif re.search(r"\[修改\]$", subject):
        filed = datetime.combine(row.day("filed") or start, min(row.times("filed") or [time()]))
        key = f"{key}@{filed:%y%m%d%H%M}{AMENDS}"
        status = "approved" if status == "amended" else status
    if batch.layout == "dingtalk_approval" and seen[key]:
        return
    if leave_type:
        amount, unit = _leave_length(batch, row, start, end)
        record: LeaveRequest | OvertimeApproval = LeaveRequest(
            *(key, "", batch.layout, leave_type[:64], start, end, status),
            start_half=_half(row, "start", "am"),
            end_half=_half(row, "end", "pm"),
            amount=amount,
            unit=unit,
            number=number[:64] or None,
        )
    else:
        hours = batch.measure(row, "length", "hours")
        if hours is None and status != "approved":
            hours = Decimal(0)
        if hours is None or not 0 <= hours <= 24 * ((end - start).days + 2):
            raise Skip("import_no_length")
        record = OvertimeApproval(
            *(key, "", batch.layout, start, hours, status),
            last_day=end if end > start else None,
            kind=_day_kind(row),
            paid=_paid(row.text("compensation")),
            number=number[:64] or None,
        )
    if record not in seen[key]:
        seen[key].append(record)
    # A list may have two different spells on one day, with nothing else to tell them apart.
    earlier = seen[key].index(record)
    yield replace(record, id=f"{key}-{earlier}") if earlier else record


def _status(row: Row) -> Status:
    words = [word.rstrip(".。") for word in (row.text("status"), row.text("outcome")) if word]
    for status, pattern in _STATUSES.items():
        if any(re.fullmatch(pattern, word, re.I) for word in words):
            return status
    if words:
        raise Skip("import_unknown_status", status="/".join(words)[:40])
    if "status" in row.table:
        raise Skip("import_no_status")
    return "approved"  # a list with no such column is a list of what was granted


def _leave_type(row: Row) -> str:
    about = re.sub(r"\[.*|申请", "", row.text("subject").rpartition("提交的")[2])
    if "加班" in about:
        return ""
    return row.text("leave_type") or (
        about if re.search("假$|^调休$", about) and about != "销假" else ""
    )


def _when(row: Row) -> object:
    """What tells apart two of one person's requests that begin on one day."""
    return row.times("start")[:1], _half(row, "start", "am"), row.text("number")


def _half(row: Row, field: str, default: Half) -> Half:
    words = f"{row.text(f'{field}_half')} {row.text(field)}".casefold()
    if (times := row.times(field)) and times[0] != time():
        # The lunch break belongs to neither half.
        return "am" if times[0] <= (time(13, 30) if field == "end" else time(11, 59)) else "pm"
    if re.search(r"上午|\bam\b|morning", words):
        return "am"
    return "pm" if re.search(r"下午|\bpm\b|afternoon", words) else default


def _leave_length(batch: Batch, row: Row, start: date, end: date) -> tuple[Decimal | None, Unit]:
    found = row.quantity("length")
    if found is None:
        return None, "days"
    amount, unit = found
    if not 0 < amount <= 24 * ((end - start).days + 1):
        raise Skip("import_no_length")
    if unit is None:  # DingTalk gives days for some types and hours for others, in one column
        begins, ends = row.times("start"), row.times("end")
        span = (
            begins and ends and datetime.combine(end, ends[0]) - datetime.combine(start, begins[0])
        )
        brief = span and span <= timedelta(hours=float(amount) + 2)
        unit = "hours" if brief or amount > (end - start).days + 1 else "days"
    return (amount, unit) if unit == "days" else (batch.convert(amount, unit, "hours"), "hours")


def _day_kind(row: Row) -> DayKind | None:
    if row.text("holiday") == "是":
        return "holiday"
    words = row.text("day_kind")
    return next((kind for kind, said in _DAY_KINDS.items() if re.search(said, words, re.I)), None)


def _paid(words: str) -> bool | None:
    if re.search("调休|lieu|time off", words, re.I):
        return False
    return True if re.search("加班费|pa(y|id)", words, re.I) else None


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
