from datetime import date

import pytest
from sqlalchemy import select

from staffdesk.errors import Conflict
from staffdesk.hr import demo
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.hr.roles import list_people
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr


def records(database):
    with database.reading() as connection:
        return [
            connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in (hr.attendance, hr.payslips, hr.leave_requests)
        ]


def test_running_again_adds_the_days_that_have_passed_and_changes_no_others(database, settings):
    for today in (date(2026, 11, 30), date(2026, 11, 30), date(2026, 12, 9), date(2027, 1, 6)):
        demo.fill(database, Company(), today)
    at_once = Database.open(settings.apart("other"))
    demo.fill(at_once, Company(), date(2026, 11, 30))
    demo.fill(at_once, Company(), date(2027, 1, 6))
    assert records(database) == records(at_once)
    at_once.close()

    desk = Desk(database, Company())
    assert desk.source.attendance_span("E001") == (date(2025, 10, 1), date(2027, 1, 6))
    assert max(slip.month for slip in desk.source.payslips("E001")) == date(2026, 12, 1)
    people = {person.id: person for person in list_people(desk)}
    assert people["E001"].manager_id == people["E002"].manager_id == "E010"
    assert [person.id for person in people.values() if person.is_admin] == ["E100"]
    for person in people.values():
        ledger = desk.accounts.of(person, date(2027, 1, 6)).ledger
        annual = desk.company.leave_types[0]
        assert all(ledger.balance(annual, year).remaining >= 0 for year in (2026, 2027))


def test_a_companys_own_database_is_left_alone(office):
    with pytest.raises(Conflict, match="own records"):
        demo.fill(office.database, Company(), date(2027, 1, 6))
    assert len(list_people(office.desk)) == 5
