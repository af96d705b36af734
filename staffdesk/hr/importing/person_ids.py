"""Gives each group of identities the id that it goes by."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count

from staffdesk.hr.importing import profiles
from staffdesk.hr.importing.linking import Group, Identity

_ID_FROM = ("wecom", "dingtalk", "clock", "email")


@dataclass
class Assignment:
    groups: dict[str, Group] = field(default_factory=dict)
    heirs: dict[str, str] = field(default_factory=dict)
    """For each id there was, the id of that person now."""
    parted: set[str] = field(default_factory=set)
    """The ids there were of people who turned out to be more than one."""


def assign(groups: list[Group], taken: Collection[str], in_use: Collection[str]) -> Assignment:
    """The employee number where it is known. An id that someone has signed in with stays."""
    result, reserved = Assignment(), {each.casefold() for each in taken}
    for group in sorted(groups, key=lambda each: each.standing, reverse=True):
        parts: dict[str, list[Identity]] = defaultdict(list)
        for member in group.members:
            if member.person_id:
                parts[member.person_id].append(member)
        result.parted |= parts.keys() & result.heirs.keys()
        former = [each for each in parts if each not in result.heirs]
        if len(former) > 1:
            former.sort(key=lambda each: Group(parts[each]).standing, reverse=True)
        used = [each for each in former if each in in_use]
        number = profiles.facts(group).get("employee_no")
        if number and (number in (used or former) or not (used or number.casefold() in reserved)):
            person_id = number
        else:
            person_id = next(iter(used or former), None) or _new_id(group, number, reserved)
        reserved.add(person_id.casefold())
        result.groups[person_id] = group
        result.heirs |= dict.fromkeys(former, person_id)
    return result


def _new_id(group: Group, number: str | None, reserved: set[str]) -> str:
    keys = {kind: key for member in group.members for kind, key in member.keys if len(key) <= 60}
    stem = number or next((keys[kind] for kind in _ID_FROM if kind in keys), None)
    if stem and stem.casefold() not in reserved:
        return stem
    # An identity's number is never given out twice.
    spellings = (f"{stem or 'person'}-{n}" for n in count(2 if stem else group.members[0].id))
    return next(each for each in spellings if each.casefold() not in reserved)
