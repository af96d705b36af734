"""The staff directory: what any colleague may know of another."""

import re
from itertools import islice

from staffdesk.hr.access import means_myself, means_team, superiors
from staffdesk.hr.figures import Report, report
from staffdesk.hr.records import Person
from staffdesk.hr.reports.enquiry import Enquiry

_SHOWN = 15
_MY_MANAGER = re.compile(
    r"(my )?(line )?(manager|boss|supervisor)"
    r"|(我的?)?(直属|直接)?(上级|领导|主管|上司|老板)|我的?经理"
)


def people(enquiry: Enquiry, query: str | None) -> Report:
    me, words = enquiry.access.me, " ".join((query or "").split())[:100]
    if means_myself(words):
        own = report(hired_on=me.hired_on, career_started_on=me.career_started_on)
        return {"people": [_entries(enquiry, [me])[0] | own], "source": "directory"}
    found = [person for person in _found(enquiry, words) if person.active]
    note = "people.more" if len(found) > _SHOWN else None if found else "people.none"
    return {"people": _entries(enquiry, found[:_SHOWN])} | report(
        note=note and enquiry.say(note, shown=_SHOWN), source="directory"
    )


def _found(enquiry: Enquiry, query: str) -> list[Person]:
    source, me = enquiry.desk.source, enquiry.access.me
    if _MY_MANAGER.fullmatch(query.casefold()) and query.casefold() != "manager":
        return list(islice(superiors(source, me), 1))
    if means_team(query):
        return list(source.reports([me.id]) or source.reports([me.manager_id or me.id]))
    if exact := [person for person in source.people_called(query) if person.active]:
        return exact
    return list(source.search_people(query, _SHOWN + 1))


def _entries(enquiry: Enquiry, found: list[Person]) -> list[Report]:
    ids = {person.manager_id for person in found if person.manager_id}
    managers = {m.id: m.label for m in map(enquiry.desk.source.person, ids) if m}
    return [
        {
            "name": person.label,
            "department": person.department or None,
            "title": person.title or None,
            "manager": managers.get(person.manager_id or ""),
        }
        | report(
            alias=person.alias,
            email=person.email,
            phone=person.phone,
            id=person.employee_no or person.id,
        )
        for person in found
    ]
