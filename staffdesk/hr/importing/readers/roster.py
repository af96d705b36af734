"""Who works here. Birth dates, addresses, family and private contacts are never read."""

import re
from collections import defaultdict
from datetime import date, timedelta
from functools import partial

from staffdesk.hr.importing import cells
from staffdesk.hr.importing.batch import LEAVER, PLACE, Batch, Facts, Mention
from staffdesk.hr.importing.table import Row, Skip, Table

_LEFT = re.compile(
    "(?<![待未预])(离职|退休)(?!返聘|中)|辞退|解聘|离岗|\\b(left|leavers?|terminated|resigned"
    "|retired|inactive|former)\\b",
    re.I,
)
_HERE = re.compile(
    "在职|在岗|正式|试用|转正|实习|返聘|待离职|待入职|离职中|active|current|employed|probation"
    "|leave",
    re.I,
)


def read(batch: Batch, tables: list[Table]) -> None:
    jobs: dict[Mention, list[Facts]] = defaultdict(list)

    def person(row: Row, who: Mention) -> tuple[()]:
        stated = facts(batch, row)
        earlier, later = sorted((stated, batch.people.get(who, stated)), key=latest_event)
        kept = earlier.keys() - {"left", "left_on", "former_intern"}
        batch.people[who] = {fact: earlier[fact] for fact in kept} | later
        return ()

    def job(row: Row, who: Mention) -> tuple[()]:
        jobs[who].append(_job(row) | {"from": row.day("start"), "until": row.day("end")})
        return ()

    for table in tables:
        batch.each(table, job if "employment" in table else person)
    _add_history(batch, jobs)


def facts(batch: Batch, row: Row) -> Facts:
    """Only what the row says. A date that cannot be read does not keep its person out."""
    day = partial(_day, batch, row)
    hired_on, left_on = day("hired_on") or day("tenure_from"), day("left_on")
    career_from, years = day("career_from"), _years(batch, row)
    if not career_from and hired_on and years is not None:
        career_from = _years_before(day("tenure_from") or hired_on, years)
    status, sheet = row.text("status"), row.table.sheet.name
    if status and not (_LEFT.search(status) or _HERE.search(status)):
        batch.note("unknown_state", status=status[:40])
    # A sheet such as 在职及离职人员 says nothing about any one person.
    left = bool(_LEFT.search(status or ("" if "在职" in sheet else sheet)))
    employed = row.text("employed").casefold()
    left = (
        left or employed in ("否", "no", "n", "false", "0") or bool(LEAVER.search(row.text("name")))
    )
    if left_on and hired_on and left_on < hired_on and not left:
        left_on = None  # from an earlier spell here
    stated = _job(row) | {
        "alias": row.text("alias"),
        "phone": row.text("phone"),
        "manager": row.text("manager"),
        "hired_on": hired_on and hired_on.isoformat(),
        "career_started_on": career_from and career_from.isoformat(),
        "left_on": left_on and left_on.isoformat(),
        "former_intern": "转正" in sheet,
    }
    stated = {fact: value for fact, value in stated.items() if value}
    if years is not None and not career_from:
        stated["years_before"] = years  # until the job history gives a first day
    if left or left_on or status or employed or "left_on" in row.table:
        stated["left"] = left
    return stated


def latest_event(stated: Facts) -> str:
    """Of two rows for one person, such as a leaver who came back, the later tells how it stands."""
    if stated.get("former_intern"):  # that sheet mixes those who left with those who stayed on
        return ""
    if stated.get("left") or "left_on" in stated:
        return str(stated.get("left_on", "0"))
    return str(stated.get("hired_on", "9"))


def _job(row: Row) -> Facts:
    levels = [row.text(column) for column in row.table.columns.get("department_levels", ())]
    department = "-".join(dict.fromkeys(filter(None, levels)))
    if len(list(filter(None, levels))) < 2:
        department = row.text("department") or department
    return {"department": department, "title": row.text("title")}


def _add_history(batch: Batch, jobs: dict[Mention, list[Facts]]) -> None:
    """任职记录 has the department and the first day that the main sheet leaves empty."""
    holders: dict[object, list[Mention]] = defaultdict(list)
    for who in batch.people:
        for mark in (who.name, *who.keys):
            holders[mark].append(who)
    histories: dict[Mention, list[Facts]] = defaultdict(list)
    for who, held in jobs.items():
        marks: list[object] = [key for key in who.keys if key[0] != PLACE]
        marks = marks or [who.name]
        listed = next((holders[mark][0] for mark in marks if len(holders.get(mark, ())) == 1), None)
        if listed or not holders:
            histories[listed or who] += held
        else:
            batch.note("history_only", name=who.name)
    for who, held in histories.items():
        posts = [job for job in held if job["department"] or job["title"]] or held
        current = max(posts, key=lambda job: (job["until"] or date.max, job["from"] or date.min))
        first = min((job["from"] for job in held if job["from"]), default=None)
        known = {fact: current[fact] for fact in ("department", "title") if current[fact]}
        known |= {"hired_on": first.isoformat()} if first else {}
        stated = batch.people[who] = known | batch.people.get(who, {})
        if first and "years_before" in stated:
            stated["career_started_on"] = str(_years_before(first, stated.pop("years_before")))


def _day(batch: Batch, row: Row, field: str) -> date | None:
    try:
        return row.day(field)
    except Skip as fault:
        if month := cells.month_in(row.text(field)):
            return month
        batch.note("left_empty", row=row.number, fault=fault.message(batch.language))
        return None


def _years(batch: Batch, row: Row) -> float | None:
    spelt = row.text("years_before")
    if not spelt:
        return None
    if found := re.fullmatch(r"(\d\d?(?:[.,]\d+)?) ?(?:年|years?)?(?:零?(\d\d?)个?月)?", spelt):
        return float(found[1].replace(",", ".")) + int(found[2] or 0) / 12
    fault = Skip(
        "import_not_a_number", column=row.table.columns["years_before"][0].label, value=spelt[:9]
    )
    batch.note("left_empty", row=row.number, fault=fault.message(batch.language))
    return None


def _years_before(day: date, years: float) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 - round(years * 12), 12)
    return date(year, month + 1, 1) + timedelta(days=day.day - 1)
