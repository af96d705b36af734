import asyncio
import json
from datetime import date, datetime
from decimal import Decimal

import pytest
from sqlalchemy import insert

from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.persistence.tables import hr
from staffdesk.tools import hr_tools
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import Toolbox


class Office:
    """Five people on a real database, asked through the tools, on Wednesday 2027-01-06.

    ann and bob report to meg, and meg to ceo. hal is the HR admin. Each has 10 days a year.
    """

    def __init__(self, database):
        self.database = database
        self.configure()
        self.travel_to("2027-01-06")
        for name, manager in ("ann", "meg"), ("bob", "meg"), ("meg", "ceo"), ("ceo", None):
            self.hire(name, manager_id=manager)
        self.hire("hal", is_admin=True)

    def configure(self, **settings):
        self.desk = Desk(self.database, Company(**settings), clock=lambda: self.now)
        self.toolbox = Toolbox(hr_tools(self.desk))

    def travel_to(self, day):
        self.now = datetime.fromisoformat(f"{day}T10:00+08:00")

    def add(self, table, **row):
        """Dates and decimals may be written as text."""
        for name, value in row.items():
            kind = type(table.c[name].type).__name__
            if value is not None and kind in ("Date", "Exact"):
                row[name] = (date.fromisoformat if kind == "Date" else Decimal)(str(value))
        with self.database.writing() as connection:
            connection.execute(insert(table), {"source": "export"} | row)

    def hire(self, key, **facts):
        usual = {"name": key.title(), "hired_on": "2020-01-01", "career_started_on": "2012-07-01"}
        self.add(hr.people, id=key, **usual | facts)

    def worked(self, day, who="ann", **figures):
        self.add(hr.attendance, person_id=who, day=day, **figures)

    def sheet(self, as_of, remaining, kind="年假", unit="days", **figures):
        row = {"as_of": as_of, "remaining": remaining, "leave_type": kind, "unit": unit}
        self.add(hr.balances, person_id="ann", **row, **figures)

    def exported_leave(self, start, end, kind="年假", status="approved", **more):
        row = {"start": start, "end": end, "leave_type": kind, "status": status}
        self.add(hr.leave_requests, id=f"X{start}", person_id="ann", **row, **more)

    def ask(self, tool, by="ann", language="en", **arguments):
        result = asyncio.run(self.toolbox.run(tool, arguments, Caller(by, self.now, language)))
        return json.loads(result.json)

    def draft(self, start, end=None, leave_type="annual", **arguments):
        result = self.ask("request_leave", leave_type=leave_type, start=start, end=end, **arguments)
        return result.get("action") or result["error"]

    def file(self, *dates, by="ann", **arguments):
        draft = self.draft(*dates, by=by, **arguments)
        return self.desk.leave.confirm(by, draft["id"], self.now)["request_id"]

    def take(self, *dates, **arguments):
        request_id = self.file(*dates, **arguments)
        self.desk.leave.decide("meg", request_id, "approve", None, self.now)
        return request_id

    def balance(self, year=None, kind="annual leave", **arguments):
        balances = self.ask("get_leave", year=year, **arguments).get("balances", [])
        return next((balance for balance in balances if balance["type"] == kind), None)


@pytest.fixture
def office(database):
    return Office(database)
