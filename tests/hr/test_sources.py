"""The contract, on the SQL source and on the example that reads a company's own API."""

import json
import runpy
from dataclasses import replace
from datetime import date, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest

from staffdesk.hr import demo
from staffdesk.hr.company import Company
from staffdesk.hr.contract import SourceContract
from staffdesk.hr.desk import Desk
from staffdesk.hr.sql_source import SqlSource
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from staffdesk.tools import hr_tools
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import Toolbox

OwnHrApi = runpy.run_path(Path(__file__).parents[2] / "examples/own_hr_api.py")["OwnHrApi"]


def employee(key, name, manager):
    facts = {"department": "Sales", "email": f"{key}@example.com", "status": "active", "roles": []}
    return {"id": key, "name": name, "managerId": manager} | facts


def of_ann(*rows):
    return [row | {"employeeId": "7"} for row in rows]


API = {
    "/employees": [employee("7", "Ann", "8"), employee("8", "Meg", None)],
    "/timesheets": of_ann(
        {"date": "2027-01-04", "in": "09:12", "out": "18:00", "lateMinutes": 12},
        {"date": "2027-01-05", "in": "08:55", "out": "18:00", "lateMinutes": 0},
    ),
    "/absences": of_ann(
        {"id": "A", "type": "PTO", "from": "2027-01-07", "to": "2027-01-08", "status": "approved"}
    ),
    "/balances": of_ann({"type": "PTO", "asOf": "2027-01-01", "days": 12.5}),
    "/payslips": of_ann({"period": "2026-12", "gross": 90, "net": 70.1, "items": {"Tax": 19.9}}),
}
FILTERS = {
    "q": lambda row, text: text.lower() in row["name"].lower(),
    "start": lambda row, day: row["date"] >= day,
    "end": lambda row, day: row["date"] <= day,
}


class HrSystem(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        rows = API[url.path]
        for name, values in parse_qs(url.query).items():
            test = FILTERS.get(name, lambda row, value, name=name: row[name] == value)
            rows = [row for row in rows if any(test(row, value) for value in values)]
        self.send_response(200 if self.headers["Authorization"] == "Bearer good" else 401)
        self.end_headers()
        self.wfile.write(json.dumps(rows).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def client():
    with ThreadingHTTPServer(("127.0.0.1", 0), HrSystem) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        url, headers = f"http://127.0.0.1:{server.server_port}", {"Authorization": "Bearer good"}
        with httpx.Client(base_url=url, headers=headers, trust_env=False) as client:
            yield client
        server.shutdown()


@pytest.fixture(scope="module")
def demo_database(tmp_path_factory):
    database = Database.open(Settings(home=tmp_path_factory.mktemp("demo")))
    demo.fill(database, Company(), date(2027, 1, 6))
    yield database
    database.close()


class TestSqlSource(SourceContract):
    person_id = "E001"

    @pytest.fixture
    def source(self, demo_database):
        return SqlSource(demo_database)


class TestOwnHrApi(SourceContract):
    person_id = "7"

    @pytest.fixture
    def source(self, client):
        return OwnHrApi(client)


@pytest.mark.parametrize(
    ("method", "spoil"),
    [
        ("payslips", lambda slips: [replace(slip, net_pay=0.1) for slip in slips]),
        ("payslips", lambda slips: [replace(slip, person_id="E002") for slip in slips]),
        ("attendance", lambda rows: [row._replace(day=str(row.day)) for row in rows]),
        ("attendance", lambda rows: rows + rows),
        ("attendance", lambda rows: rows[:-1]),
        ("days_on_leave", lambda rows: []),
    ],
)
def test_the_contract_catches_a_faulty_source(demo_database, method, spoil):
    source, contract = SqlSource(demo_database), TestSqlSource()
    sound = getattr(source, method)
    setattr(source, method, lambda *arguments: spoil(sound(*arguments)))
    tests = [getattr(contract, name) for name in dir(contract) if name.startswith("test_")]
    failures = []
    for test in tests:
        try:
            test(source)
        except Exception as failure:
            failures.append(type(failure))
    assert AssertionError in failures


async def test_the_tools_and_the_leave_flow_run_on_a_companys_own_api(client, database):
    desk, now = Desk(database, Company(), OwnHrApi(client)), datetime(2027, 1, 6, 4).astimezone()

    async def ask(tool, **arguments):
        result = await Toolbox(hr_tools(desk)).run(tool, arguments, Caller("7", now))
        return json.loads(result.json)

    assert (await ask("get_attendance"))["late_minutes"] == 12
    assert (await ask("get_payslip"))["net_pay"] == 70.1
    draft = (await ask("request_leave", leave_type="PTO", start="2027-01-11"))["action"]
    request = desk.leave.confirm("7", draft["id"], now)["request_id"]
    desk.leave.decide("8", request, "approve", None, now)
    assert (await ask("get_leave"))["balances"][0]["remaining"] == 9.5

    client.headers["Authorization"] = "Bearer expired"
    assert (await ask("get_leave"))["error"]["code"] == "hr_api_down"
