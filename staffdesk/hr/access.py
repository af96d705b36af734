"""Who may read whose records, and who decides whose leave. Nothing else decides either.

Everyone reads their own records. A manager also reads the attendance, leave and overtime hours of
the people below them, and an HR admin those of all. Pay is read by its owner alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from staffdesk.errors import Conflict, Forbidden, NotFound
from staffdesk.hr.records import Payslip, Person
from staffdesk.hr.source import Directory, HRSource

_MYSELF = re.compile(r"i|me|my|mine|you|(my|your)?self|[我你您]的?|我?(自己|本人)")
_MY_TEAM = re.compile(
    r"(my |our |the )?(team|(direct )?reports|department)|(我们?的?|本)?(团队|下属|部门|小?组)"
)
_BRACKETS = re.compile("[()（）]")
_NAMESAKES_SHOWN = 10


def identify(directory: Directory, key_or_name: str) -> Person:
    """By id, employee number, any other key, or a name that only one person has."""
    wanted = " ".join(key_or_name.split())
    # Results show people as "林晓雯 (Lin Xiaowen)", and models answer with "陈一舟 (0027)".
    name, *hints = _BRACKETS.split(wanted)
    found = _called(directory, wanted) or _called(directory, name.strip() if hints else "")
    if len(found) > 1 and hints:
        hint = hints[0].strip()
        found = [p for p in found if hint in (p.id, p.employee_no, p.department)] or found
    match found:
        case []:
            raise NotFound("unknown_employee", employee=wanted[:100])
        case [person]:
            return person
        case namesakes:
            shown = (
                " ".join(filter(None, (person.id, person.name, person.department, person.title)))
                for person in namesakes[:_NAMESAKES_SHOWN]
            )
            raise Conflict("namesakes", employee=wanted, people="; ".join(shown))


def _called(directory: Directory, text: str) -> list[Person]:
    if not text:
        return []
    return [person] if (person := directory.person(text)) else list(directory.people_called(text))


def superiors(directory: Directory, person: Person) -> Iterator[Person]:
    """Upwards from their manager. An imported roster may hold a cycle, which ends the line."""
    seen = {person.id}
    while person.manager_id and person.manager_id not in seen:
        seen.add(person.manager_id)
        if (above := directory.person(person.manager_id)) is None:
            return
        yield (person := above)


def approver_of(directory: Directory, person: Person) -> Person | None:
    """Their manager. With none, or one who has left, the decision is an HR admin's."""
    manager = next(superiors(directory, person), None)
    return manager if manager and manager.active else None


def means_myself(employee: str | None) -> bool:
    return not employee or bool(_MYSELF.fullmatch(employee.strip().casefold()))


def means_team(employee: str | None) -> bool:
    return bool(employee and _MY_TEAM.fullmatch(employee.strip().casefold()))


@dataclass(frozen=True)
class Access:
    """What one signed-in employee may reach."""

    source: HRSource
    me: Person

    @classmethod
    def of(cls, source: HRSource, employee_id: str) -> Access:
        me = source.person(employee_id)
        if me is None or not me.active:
            raise Forbidden("not_on_staff")
        return cls(source, me)

    def subject(self, employee: str | None) -> Person:
        """The person whose attendance, leave or overtime hours are asked for."""
        if employee is None or means_myself(employee):
            return self.me
        person = identify(self.source, employee)
        if person.id == self.me.id or self.me.is_admin:
            return person
        if any(above.id == self.me.id for above in superiors(self.source, person)):
            return person
        raise Forbidden("not_your_record")

    def team(self) -> list[Person]:
        """Everyone below, at any depth, leavers included."""
        found = {self.me.id: self.me}
        level = [self.me.id]
        while level:
            below = {p.id: p for p in self.source.reports(level) if p.id not in found}
            found |= below
            level = list(below)
        del found[self.me.id]
        if not found:
            raise Forbidden("no_team")
        return sorted(found.values(), key=lambda person: person.id)

    def payslips(self) -> list[Payslip]:
        """One's own, oldest first. There is no way to ask for anyone else's."""
        return sorted(self.source.payslips(self.me.id), key=lambda payslip: payslip.month)

    def decides_for(self, person: Person) -> bool:
        if person.id == self.me.id:
            return False
        approver = approver_of(self.source, person)
        return approver.id == self.me.id if approver else self.me.is_admin
