"""Who is on the staff list, who is an HR admin, and who reports to whom."""

from dataclasses import replace

from sqlalchemy import update

from staffdesk.errors import Conflict
from staffdesk.hr.access import superiors
from staffdesk.hr.desk import Desk
from staffdesk.hr.records import Person
from staffdesk.hr.sql_source import SqlSource
from staffdesk.persistence.tables.hr import people


def list_people(desk: Desk) -> list[Person]:
    """Everyone, leavers included, in order of id."""
    return own_roster(desk).everyone()


def name_admin(desk: Desk, employee: str, admin: bool = True) -> Person:
    """`employee` is anything that `Desk.identify` takes."""
    own_roster(desk)
    person = _present(desk, employee) if admin else desk.identify(employee)
    with desk.database.writing() as connection:
        connection.execute(update(people).where(people.c.id == person.id).values(is_admin=admin))
    return replace(person, is_admin=admin)


def name_manager(desk: Desk, employees: list[str], manager: str | None) -> list[Person]:
    """For all of `employees`, or for none. Their pending requests go to the new manager."""
    source = own_roster(desk)
    below = [desk.identify(employee) for employee in employees]
    above = _present(desk, manager) if manager else None
    manager_id = above.id if above else None
    with desk.database.writing() as connection:
        line = {person.id for person in (above, *superiors(source, above))} if above else set()
        for person in below:
            if above and person.id in line:
                raise Conflict("manager_cycle", employee=person.label, manager=above.label)
            change = update(people).where(people.c.id == person.id)
            connection.execute(change.values(manager_id=manager_id))
    return [replace(person, manager_id=manager_id) for person in below]


def own_roster(desk: Desk) -> SqlSource:
    """Raises where people are kept in a company's own HR source."""
    if not isinstance(desk.source, SqlSource):
        raise Conflict("roles_elsewhere")
    return desk.source


def _present(desk: Desk, employee: str) -> Person:
    person = desk.identify(employee)
    if not person.active:
        raise Conflict("has_left", employee=person.label)
    return person
