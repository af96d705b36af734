"""What several files together say about one person."""

from datetime import date
from typing import Any

from staffdesk.hr.importing.linking import Group, Identity, comparable
from staffdesk.hr.importing.readers.roster import latest_event
from staffdesk.persistence.tables import hr

_AUTHORITY = (
    "payroll",
    "leave_balance",
    "attendance",
    "wecom_daily",
    "dingtalk_attendance",
    "roster",
)
"""Where files differ, the later in this list is believed."""
_WORDS = ("name", "alias", "employee_no", "department", "title", "email", "phone")
_DATES = ("hired_on", "career_started_on")


def facts(group: Group) -> dict[str, Any]:
    stated: dict[str, Any] = {}
    for member in _least_believed_first(group):
        keys = {kind: value for kind, value in member.keys if kind in ("employee_no", "email")}
        known, number = stated.get("employee_no", ""), keys.get("employee_no", "")
        if comparable("employee_no", known) == comparable("employee_no", number):
            keys["employee_no"] = max(number, known, key=len)  # with its leading zeros
        stated |= {
            fact: value
            for fact, value in (member.facts | keys | {"name": member.name}).items()
            if value
        }
    return stated


def profile(group: Group) -> dict[str, Any]:
    """The columns of `hr_person` that files decide. Who is an admin is never one of them."""
    stated = facts(group)
    columns = {word: stated.get(word, "")[: hr.people.c[word].type.length] for word in _WORDS}  # type: ignore[attr-defined]
    columns |= {name: _date(stated.get(name)) for name in _DATES}
    return columns | {"employee_no": columns["employee_no"] or None} | _leaving(group, stated)


def _leaving(group: Group, stated: dict[str, Any]) -> dict[str, Any]:
    """Someone has left if the latest roster says so, or the latest export does."""
    members = _least_believed_first(group)
    listed = [each for each in members if each.source in ("roster", "leave_balance")]
    exported = [each for each in members if each not in listed and "left" in each.facts]
    # A roster that is silent on it, such as a list of email addresses, brings nobody back.
    telling = [each.facts for each in listed if "left" in each.facts]
    roster = telling[-1] if telling else {}
    left_on, hired_on = roster.get("left_on"), stated.get("hired_on", "")
    if left_on and hired_on > left_on:
        roster, left_on = {}, None
    export = max(exported, key=lambda each: (each.run, not each.facts["left"]), default=None)
    gone = bool(export and export.facts["left"] and hired_on <= export.facts["as_of"])
    # With a last day on record, that day decides: it may be yet to come.
    return {
        "left_on": _date(left_on),
        "has_left": not left_on and (bool(roster.get("left")) or gone),
    }


def _least_believed_first(group: Group) -> list[Identity]:
    def belief(member: Identity) -> tuple[int, int, str]:
        rank = _AUTHORITY.index(member.source) if member.source in _AUTHORITY else -1
        return rank, member.run, latest_event(member.facts)

    return sorted(group.members, key=belief)


def _date(spelt: str | None) -> date | None:
    return date.fromisoformat(spelt) if spelt else None
