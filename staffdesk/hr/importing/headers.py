"""Finds a table's header under its titles, and joins header rows into one name a column."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from staffdesk.hr.importing import cells
from staffdesk.hr.importing.cells import UNITS, Measure
from staffdesk.hr.importing.files import Line

# Hints to whoever fills in a template, and the field names that some systems append.
_HINTS = re.compile(
    r"[(\[【][^)\]】]*(必填|选填|冗余|yyyy|required|optional)[^)\]】]*[)\]】]"
    r"|(?<=[^\0-\x7f])_[a-z_\d]+$|(?<=\])_[a-z_\d]+$"
)
_TRANSLATION = re.compile(r"(?<=[\u3400-\u9fff])[ /(]+(?!user ?id)[a-z][a-z .-]{3,}\)?\s*$")
_UNIT = re.compile(rf"[(\[/]\s*({'|'.join(UNITS)}|次|元|¥|rmb|cny)\s*[)\]]?$")


@dataclass(frozen=True)
class Column:
    index: int
    label: str
    """As the sheet writes it."""
    name: str
    group: str
    """The name above it, where the header has two rows."""
    unit: Measure | None

    @property
    def full_name(self) -> str:
        return self.group + self.name


@dataclass(frozen=True)
class Header:
    titles: tuple[str, ...]
    """The rows above it, nearest first."""
    columns: tuple[Column, ...]
    last_row: int


def plain(label: str) -> tuple[str, Measure | None]:
    """`Late time (Min)` is `latetime`, in minutes."""
    name = _HINTS.sub("", cells.text(label).casefold())
    unit = _UNIT.search(name)
    name = name[: unit.start()] if unit else name
    name = _TRANSLATION.sub("", name)
    return "".join(filter(str.isalnum, name)), UNITS.get(unit[1]) if unit else None


def candidates(
    top: Sequence[Line], names_people: Callable[[str], object], own_names: Mapping[str, str]
) -> Iterator[Header]:
    """A header at each row that has a column for who it is about, such as 姓名."""

    def rename(name: str) -> str:
        return own_names.get(name, name)

    rows = [[cells.text(cell) for cell in line] for _, line in top]
    for at, row in enumerate(rows):
        who = [index for index, label in enumerate(row) if names_people(rename(plain(label)[0]))]
        if not who or sum(map(bool, row)) < 2:
            continue
        last = at
        while last < min(at + 2, len(rows) - 1) and _continues(row, rows[last + 1], who):
            last += 1
        levels = rows[at : last + 1]
        if last == at and at and sum(map(bool, rows[at - 1])) > 1:
            levels.insert(0, rows[at - 1])  # group names over a complete row of names
        titles = tuple(" ".join(filter(None, above)) for above in reversed(rows[:at]))
        yield Header(titles, tuple(_columns(levels, last == at, rename)), top[last][0])


def _continues(header: list[str], row: list[str], who: list[int]) -> bool:
    """A further header row names nobody, and holds words rather than figures."""
    if any(
        label.casefold() not in ("", header[at].casefold())
        for at, label in enumerate(row)
        if at in who
    ):
        return False
    return not any(re.fullmatch(r"[-\d.,:/ ]+|合 ?计:|total:", label, re.I) for label in row)


def _columns(
    levels: list[list[str]], complete: bool, rename: Callable[[str], str]
) -> Iterator[Column]:
    stacks = [list(stack) for stack in zip_longest(*levels, fillvalue="")]
    # A merged cell keeps its text on the left, unless someone has turned the columns round.
    rightwards, leftwards = _carried(stacks), _carried(stacks[::-1])[::-1]
    filled = min(rightwards, leftwards, key=lambda each: sum(s[-1] > s[0] == "" for s in each))
    for index, stack in enumerate(filled):
        labels = list(dict.fromkeys(filter(None, stack)))
        if not labels or (complete and not stack[-1]):
            continue
        if not complete and len(labels) > 1 and not plain(f"({labels[-1]})")[0]:
            labels[-1] = f"({labels[-1]})"  # a row of units
        names, units = zip(*map(plain, labels), strict=True)
        *groups, name = [rename(name) for name in names if name] or [labels[-1]]
        unit = next(filter(None, reversed(units)), None) or _unit_in(name)
        label = labels[-1] if complete or not groups else " ".join(labels)
        yield Column(index, label if names[-1] else labels[0], name, "".join(groups), unit)


def _carried(stacks: list[list[str]]) -> list[list[str]]:
    """Each upper name, repeated over the following columns that have only a lower one."""
    carried: list[list[str]] = []
    for stack in stacks:
        depth = next((level for level, label in enumerate(stack) if label), 0)
        before = carried[-1] if carried else []
        carried.append(before[:depth] + stack[depth:] if any(before[depth:]) else stack)
    return carried


def _unit_in(name: str) -> Measure | None:
    found = re.search("小时数?|分钟数?|天数|hours|minutes|days", name)
    return UNITS[found[0]] if found else None
