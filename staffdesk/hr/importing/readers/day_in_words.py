"""A hand-made sheet may give a word, or bare times, where an export gives figures."""

import re
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

from staffdesk.hr.company import Company
from staffdesk.hr.records import AttendanceDay, LeaveTaken
from staffdesk.hr.shifts import days_from_punches

REST = re.compile(r"休息|公休|周末|节假日|^(off|rest|rest day|day off|weekend|holiday)$", re.I)
_AT_WORK = re.compile("正常|出勤|迟到|早退|缺卡|normal|present|on time|ok|late|early|miss|remote")
_ON_LEAVE = re.compile("[请休]假|(on )?leave")


def completed(company: Company, day: AttendanceDay, result: str, has_times: bool) -> AttendanceDay:
    """Fills in only what no column of the sheet has stated."""
    words, punched = result.casefold(), bool(day.first_in or day.last_out)
    on_leave = company.leave_type(words) or _ON_LEAVE.fullmatch(words)
    if on_leave and not day.leave and not REST.search(words):
        day = day._replace(leave=(LeaveTaken(result, Decimal("0.5" if punched else 1), "days"),))
    said = _from_words(words) if words else {}
    if _AT_WORK.search(words) and not (punched or day.leave or REST.search(words)):
        said["present_days"] = Decimal(1)
    if punched and has_times and not day.leave and day.scheduled is not False:
        worked = _from_times(company, day)
        # Minutes are worked out only for lateness that the sheet does not deny.
        for event in ("late", "early"):
            if said.get(f"{event}_count", getattr(day, f"{event}_count")) == 0:
                worked[f"{event}_minutes"] = 0
        said = worked | {name: value for name, value in said.items() if value is not None}
    return day._replace(**{name: v for name, v in said.items() if getattr(day, name) is None})


def _from_words(words: str) -> dict[str, Any]:
    def says(pattern: str) -> int:
        return int(bool(re.search(pattern, words)))

    minutes = {word: int(number) for word, number in re.findall(r"(迟到|早退)(\d{1,4})分", words)}
    return {
        "scheduled": False if REST.search(words) else None,
        "late_count": says("迟到|late"),
        "late_minutes": minutes.get("迟到"),
        "early_count": says("早退|early"),
        "early_minutes": minutes.get("早退"),
        "missing_punches": says("缺卡|漏打卡|miss"),
        "absent_days": Decimal(says("旷工|缺勤|absent")),
        "trip_days": Decimal(says("出差|trip")),
    }


def _from_times(company: Company, day: AttendanceDay) -> dict[str, Any]:
    times = filter(None, (day.first_in, day.last_out))
    punches = [datetime.combine(day.day, time.fromisoformat(at)) for at in times]
    if punches[-1] < punches[0]:
        punches[-1] += timedelta(days=1)
    hours = company.work_starts, company.work_ends
    worked = days_from_punches("", punches, day.source, hours)[0]._asdict()
    figures = ("late_count", "late_minutes", "early_count", "early_minutes")
    return {name: worked[name] for name in figures} | {"missing_punches": 2 - len(punches)}
