"""Decides which identities are one person. The answer does not depend on the order of files."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from staffdesk.hr.importing.batch import KEY_KINDS, PLACE
from staffdesk.hr.records import DEMO

_MOST_NAMESAKES = 50  # that are offered to choose from


@dataclass(eq=False)
class Identity:
    """Someone as one kind of file knows them. See `persistence.tables.importing`."""

    id: int
    source: str
    name: str
    keys: tuple[tuple[str, str], ...]
    facts: dict[str, Any] = field(default_factory=dict)
    person_id: str = ""
    run: int = 0
    has_namesake: bool = False
    pinned_to: int | None = None


class Group:
    """Identities that are one person."""

    def __init__(self, members: list[Identity]) -> None:
        self.members = members
        self.names = {member.name.casefold() for member in members if member.name}
        self.keys: dict[str, set[str]] = {}
        for member in members:
            for kind, value in member.keys:
                if kind != PLACE:
                    self.keys.setdefault(kind, set()).add(comparable(kind, value))

    @property
    def kept_apart(self) -> bool:
        return any(member.pinned_to == member.id for member in self.members)

    @property
    def standing(self) -> tuple[bool, bool, bool, int]:
        """The higher, the more surely this is the employee, rather than a stray record of them."""
        listed = any(member.source == "roster" for member in self.members)
        first = min(member.id for member in self.members)
        return listed, "employee_no" in self.keys, bool(self.names), -first

    def clashes(self, other: Group, kinds: Iterable[str] = KEY_KINDS) -> bool:
        return any(
            self.keys[kind].isdisjoint(other.keys[kind])
            for kind in kinds
            if kind in self.keys and kind in other.keys
        )

    def may_be_called(self, other: Group) -> bool:
        """A number that is mistyped or given out again must not hand over someone's records."""
        if not self.names or not other.names:
            return True
        if any(alike(one, another) for one in self.names for another in other.names):
            return True
        listed = [[m for m in each.members if m.source == "roster"] for each in (self, other)]
        return any(  # a later roster corrects the name
            one.run != another.run and one.facts.get("hired_on") == another.facts.get("hired_on")
            for one, another in product(*listed)
        )

    def may_share_a_number(self, other: Group) -> bool:
        """Under one name and number, a different id card is a slip that was corrected."""
        if self.names & other.names and not _listed_apart(self, other):
            return True
        return self.may_be_called(other) and not self.clashes(other, ["id_card"])

    def absorb(self, other: Group) -> None:
        self.members += other.members
        self.names |= other.names
        for kind, values in other.keys.items():
            self.keys.setdefault(kind, set()).update(values)
        other.members, other.names, other.keys = [], set(), {}


def comparable(kind: str, value: str) -> str:
    """A spreadsheet turns the employee number 0027 into 27."""
    return value.casefold().lstrip("0") if kind in ("employee_no", "dingtalk") else value.casefold()


def group(identities: Iterable[Identity], *, by_keys_alone: bool = False) -> list[Group]:
    ordered = sorted(
        identities, key=lambda each: (each.source != "roster", each.source, each.name, each.keys)
    )
    group_of = {identity.id: Group([identity]) for identity in ordered}
    groups = list(group_of.values())
    for identity in ordered:
        target = group_of.get(identity.pinned_to or identity.id)
        if target and target is not (moved := group_of[identity.id]):
            group_of |= dict.fromkeys((member.id for member in moved.members), target)
            target.absorb(moved)
    _join(groups, "id_card", lambda a, b: True)
    _join(groups, "employee_no", Group.may_share_a_number)
    for kind in ("dingtalk", "wecom"):  # never typed in by hand, so the name may be a nickname
        _join(groups, kind, lambda a, b: not a.clashes(b, ["id_card"]))
    for kind in ("email", "clock"):
        _join(
            groups,
            kind,
            lambda a, b: a.may_be_called(b) and not a.clashes(b, ["id_card", "employee_no"]),
        )
    if not by_keys_alone:
        _join_clock_numbers(groups)
        _join_unique_names(groups)
    return [each for each in groups if each.members]


def correct(identities: list[Identity], run: int) -> None:
    """Where this run's roster gives one person's key to another, earlier rosters no longer do."""
    listed = [each for each in identities if each.source == "roster"]
    bearer = {
        key: each for each in listed if each.run == run for key in each.keys if key[0] != PLACE
    }
    for earlier in listed:
        shared = sorted(
            bearer.keys() & earlier.keys, key=lambda key: (key[0] != "employee_no", key)
        )
        if earlier.run != run and shared:
            same = Counter(bearer[key] for key in shared).most_common(1)[0][0]
            earlier.keys = tuple(key for key in earlier.keys if bearer.get(key, same) is same)


def in_doubt(groups: list[Group]) -> Iterator[tuple[Group, list[Group]]]:
    """Records that may belong to someone else here, each with the people that they may be."""
    marks: dict[object, list[Group]] = defaultdict(list)
    for each in groups:
        for mark in _marks(each):
            marks[mark].append(each)
    for each in groups:
        near = {
            other: None
            for mark in _marks(each)
            for other in marks[mark][:_MOST_NAMESAKES]
            if other is not each and other.standing > each.standing and not other.kept_apart
            if not each.clashes(other, ["id_card"] if isinstance(mark, tuple) else KEY_KINDS)
            if not _listed_apart(each, other)
        }
        if (near or (not each.names and each.keys.keys() == {"clock"})) and not each.kept_apart:
            yield each, list(near)


def _marks(each: Group) -> list[object]:
    shared = [(kind, key) for kind in ("employee_no", "email") for key in each.keys.get(kind, ())]
    return [*sorted(each.names), *shared]


def _listed_apart(one: Group, other: Group) -> bool:
    """Whether one file had them as two people."""
    files = [{(m.source, m.run) for m in each.members if m.has_namesake} for each in (one, other)]
    return bool(files[0] & files[1])


def _holders(
    groups: list[Group], marks: Callable[[Group], Iterable[str]]
) -> dict[str, list[Group]]:
    holders: dict[str, list[Group]] = defaultdict(list)
    for each in groups:
        for mark in marks(each):
            holders[mark].append(each)
    return holders


def _join(groups: list[Group], kind: str, fits: Callable[[Group, Group], bool]) -> None:
    absorbed_by: dict[Group, Group] = {}

    def now(each: Group) -> Group:
        return now(absorbed_by[each]) if each in absorbed_by else each

    for holders in _holders(groups, lambda each: sorted(each.keys.get(kind, ()))).values():
        people: list[Group] = []
        for each in sorted(dict.fromkeys(map(now, holders)), key=lambda each: not each.names):
            fitting = [other for other in people if fits(other, each)]
            if len(fitting) == 1:
                fitting[0].absorb(each)
                absorbed_by[each] = fitting[0]
            elif len(people) < _MOST_NAMESAKES:
                people.append(each)


def _join_clock_numbers(groups: list[Group]) -> None:
    """A clock's user number is taken for the employee number, unless a roster gives another."""
    free = [each for each in groups if not each.kept_apart]
    numbered = _holders(
        free, lambda each: () if "clock" in each.keys else each.keys.get("employee_no", ())
    )
    for each in free:
        if each.keys.keys() == {"clock"}:
            holders = [other for number in each.keys["clock"] for other in numbered.get(number, ())]
            if len(fitting := [other for other in holders if other.may_be_called(each)]) == 1:
                fitting[0].absorb(each)


def _join_unique_names(groups: list[Group]) -> None:
    """A name is unique until a file lists two of it, or two of its bearers have different keys."""
    free = [each for each in groups if not each.kept_apart]
    shared = {m.name.casefold() for each in groups for m in each.members if m.has_namesake}
    shared |= {
        name for each in groups if each.kept_apart and _imported(each) for name in each.names
    }
    for name, bearers in sorted(_holders(free, lambda each: each.names).items()):
        if name in shared or len(bearers) > _MOST_NAMESAKES or not all(b.members for b in bearers):
            continue
        if not any(a.clashes(b) for at, a in enumerate(bearers) for b in bearers[:at]):
            for other in bearers[1:]:
                bearers[0].absorb(other)


def _imported(each: Group) -> bool:
    return all(member.source != DEMO for member in each.members)


def alike(one: str, other: str) -> bool:
    """`Bob Lee` may be `Lee, Bob`, `张伟(Tom)` may be `张伟`, and either may be the other."""
    words = [
        set(re.findall(r"[\u3400-\u9fff]+|[^\W\d\u3400-\u9fff]+", name)) for name in (one, other)
    ]
    chinese = [bool(re.search(r"[\u3400-\u9fff]", name)) for name in (one, other)]
    return one == other or words[0] <= words[1] or words[1] <= words[0] or chinese[0] != chinese[1]
