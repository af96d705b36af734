"""Reads a file to its end, and sorts out its repeats. No database is touched."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal

from staffdesk.errors import Invalid
from staffdesk.hr.importing import linking
from staffdesk.hr.importing.batch import PLACE, Batch, Entry, Mention, Punch, Record
from staffdesk.hr.importing.follow_ups import AMENDS
from staffdesk.hr.importing.linking import Identity
from staffdesk.hr.importing.recognise import Recognised
from staffdesk.hr.importing.table import Skip
from staffdesk.hr.records import (
    AttendanceDay,
    LeaveRequest,
    OvertimeApproval,
    Payslip,
    StatedBalance,
)


@dataclass(frozen=True)
class Contents:
    kind: str
    identities: dict[Mention, Identity]
    entries: list[Entry]
    people: int
    records: int
    totals: dict[str, Decimal | int]


def read(batch: Batch, found: Recognised) -> Contents:
    batch.layout = found.layout.name
    found.layout.read(batch, found.tables)
    for sheet, layout in found.left_out.items():
        batch.note("other_sheet" if layout else "unknown_sheet", sheet=sheet, layout=layout)
    identities = _identities(batch)
    groups = linking.group(identities.values(), by_keys_alone=True)
    bearers = Counter(name for group in groups for name in group.names)
    for identity in identities.values():
        identity.has_namesake = bearers[identity.name.casefold()] > 1
    number = {member: n for n, group in enumerate(groups) for member in group.members}
    # Someone who came back has a second account, and their export counts them twice.
    accounts = [group.keys.get("dingtalk") or group.keys.get("wecom") or () for group in groups]
    person: dict[Mention, Hashable] = {
        who: (number[identity], len(accounts[number[identity]]) > 1 and who.keys[0])
        for who, identity in identities.items()
    }
    entries = _once_each(batch, person)
    if batch.unusable and not (entries or (identities and batch.layout == "roster")):
        row, reason = batch.unusable
        raise Invalid("import_nothing_usable", layout=batch.layout, row=row, reason=reason)
    people = sum(len(each) or 1 for each in accounts)
    kind = "people" if batch.layout == "roster" else found.layout.kind
    if kind == "approvals":
        kind = "leave" if entries and isinstance(entries[0].record, LeaveRequest) else "overtime"
    records = people if kind in ("people", "balances") else len(entries)
    return Contents(kind, identities, entries, people, records, _totals(batch, entries))


def _identities(batch: Batch) -> dict[Mention, Identity]:
    """A key that the file gives to several names stays only with the one that has most rows."""
    rows: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for who in batch.people:
        for key in who.keys:
            if who.name and key[0] not in ("dingtalk", "wecom", PLACE):
                rows[key][who.name] += batch.rows[who]

    def is_theirs(name: str, key: tuple[str, str]) -> bool:
        names = rows.get(key)
        if not name or not names or names[name] * 2 > names.total():
            return True
        if key[0] != "email" and all(linking.alike(name.casefold(), n.casefold()) for n in names):
            return True
        batch.note("shared_key", kind=key[0], names=", ".join(list(names)[:5]))
        return False

    identities = {}
    for number, (who, facts) in enumerate(batch.people.items(), 1):
        keys = tuple(key for key in who.keys if is_theirs(who.name, key))
        keys = keys or ((PLACE, facts.get("department", "")),)
        identities[who] = Identity(number, batch.layout, who.name, keys, facts)
    return identities


def _once_each(batch: Batch, person: dict[Mention, Hashable]) -> list[Entry]:
    kept: dict[Hashable, Entry] = {}
    nameless_twins = set()
    repeats = 0
    for entry in batch.entries:
        first = kept.setdefault((person[entry.who], _about(entry.record)), entry)
        if first is entry:
            continue
        if entry.who.keys[0][0] == PLACE and first.record != entry.record:
            nameless_twins.add(entry.who)
        elif first.record == entry.record:
            repeats += 1
        else:
            batch.skip(entry.sheet, entry.row, Skip("import_twice", row=first.row))
    if repeats:
        batch.note("repeats", count=repeats)
    for sheet, row, who in dict.fromkeys(e[:3] for e in batch.entries if e.who in nameless_twins):
        batch.skip(sheet, row, Skip("import_namesakes", name=who.name))
    batch.entries = []
    return [entry for entry in kept.values() if entry.who not in nameless_twins]


def _about(record: Record) -> Hashable:
    match record:
        case AttendanceDay():
            return record.day
        case Punch():
            return record.at
        case Payslip():
            return record.month
        case StatedBalance():
            return record.leave_type, record.as_of
    return record.id


def _totals(batch: Batch, entries: list[Entry]) -> dict[str, Decimal | int]:
    """Sums that can be held against the source."""
    records = [entry.record for entry in entries]
    totals: dict[str, Decimal | int] = {}
    days = [record for record in records if isinstance(record, AttendanceDay)]
    for figure in ("late_count", "late_minutes", "overtime_hours"):
        if stated := [value for day in days if (value := getattr(day, figure)) is not None]:
            totals[figure] = sum(stated)
    if overtime := [record for record in records if isinstance(record, OvertimeApproval)]:
        approved = [record for record in overtime if record.status == "approved"]
        amended = sum(record.hours for record in approved if record.id.endswith(AMENDS))
        totals["overtime_hours"] = sum(record.hours for record in approved) - amended
        if amended:
            batch.note("amendments", hours=amended)
    return totals
