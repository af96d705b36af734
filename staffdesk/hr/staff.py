"""Who may use the assistant."""

from staffdesk.errors import Unauthenticated
from staffdesk.hr.access import identify
from staffdesk.hr.records import Person
from staffdesk.hr.source import Directory


def employee(directory: Directory, key: str) -> Person:
    """By id, employee number or unique name, as an operator would type it."""
    return _present(directory.person(key) or identify(directory, key))


def credential_holder(directory: Directory, person_id: str) -> Person:
    """By exact id only. It is asked on every request, so that a leaver is out at once."""
    return _present(directory.person(person_id))


def _present(person: Person | None) -> Person:
    if person is None or not person.active:
        raise Unauthenticated("not_an_employee")
    return person
