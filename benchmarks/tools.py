"""How long each tool takes in a large company, from the model's call to the JSON result.

    python benchmarks/tools.py [--people 5000] [--years 3]

One demo employee's records are copied to everyone, in teams of 50, in a temporary SQLite file.
Each call is made for another employee, so none finds the rows of the one before in a cache of
staffdesk's; the operating system's file cache is warm.
"""

import argparse
import asyncio
import statistics
import time
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import func, insert, select

from staffdesk.hr import demo
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.llm.tokens import count_tokens
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr
from staffdesk.settings import Settings
from staffdesk.tools import hr_tools
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import Toolbox

COMPANY = Company()
NOW = datetime(2026, 11, 16, 10, tzinfo=COMPANY.zone)
TEAM, RUNS = 50, 100
CALLS: tuple[tuple[str, dict[str, str], int], ...] = (  # tool, arguments, target in ms
    ("get_attendance", {"month": "上个月"}, 10),
    ("get_leave", {}, 10),
    ("request_leave", {"leave_type": "年假", "start": "2026-12-02"}, 10),
    ("get_overtime", {"month": "last month"}, 10),
    ("get_payslip", {}, 10),
    ("find_people", {"query": "P4321"}, 10),
    ("find_people", {"query": "no such name"}, 10),
    ("search_policy", {"query": "年假可以结转吗"}, 10),
    ("get_calendar", {"start": "2026"}, 10),
    ("get_attendance", {"month": "上个月", "employee": "team"}, 50),
    ("get_overtime", {"month": "上个月", "employee": "team"}, 50),
    ("get_leave", {"year": "2025", "employee": "team"}, 50),
)


def build(database: Database, people: int, years: int) -> None:
    for years_back in reversed(range(years)):
        demo.fill(database, COMPANY, NOW.date() - timedelta(days=365 * years_back))
    staff = [
        {
            "id": f"P{n}",
            "name": f"员工{n}",
            "department": f"部门{n // TEAM}",
            "title": "工程师 Engineer",
            "manager_id": f"P{(n - 1) // TEAM}" if n else None,
            "career_started_on": date(2010, 7, 1),
            "source": "copy",
        }
        for n in range(people)
    ]
    copies = select(hr.people.c.id).where(hr.people.c.source == "copy").subquery()
    with database.writing() as connection:
        connection.execute(insert(hr.people), staff)
        for table in (hr.attendance, hr.leave_requests, hr.balances, hr.payslips):
            own = {"person_id": copies.c.id}
            if "id" in table.c:
                own["id"] = table.c.id + copies.c.id
            rows = (
                select(*(own.get(column.name, column) for column in table.c))
                .select_from(copies.outerjoin(table, table.c.person_id == "E001"))
                .order_by(copies.c.id)
            )
            connection.execute(insert(table).from_select(table.c.keys(), rows))
        days = connection.scalar(select(func.count()).select_from(hr.attendance))
    print(f"{people:,} people, {days:,} days of attendance\n")


async def measure(database: Database, people: int) -> bool:
    toolbox, chance, met = Toolbox(hr_tools(Desk(database, COMPANY))), Random(0), True
    print(f"{'ms: median':>62} {'p95':>6} {'CPU':>6} {'target':>7} {'tokens':>7}")
    for name, arguments, target in CALLS:
        managers = range(people // TEAM // TEAM + 1, people // TEAM - 1)  # with no level below
        callers = managers if "employee" in arguments else range(people)
        wall, cpu = [], []
        for _ in range(RUNS):
            caller = Caller(f"P{chance.choice(callers)}", NOW, "zh")
            began = time.perf_counter(), time.process_time()
            result = await toolbox.run(name, arguments, caller)
            wall.append((time.perf_counter() - began[0]) * 1000)
            cpu.append((time.process_time() - began[1]) * 1000)
            if result.failed:
                raise SystemExit(f"{name} failed: {result.json}")
        median, slow = statistics.median(wall), statistics.quantiles(wall, n=20)[-1]
        met &= median <= target
        label = " ".join((name, *(v for v in arguments.values() if v.isascii())))
        figures = f"{median:6.1f} {slow:6.1f} {statistics.median(cpu):6.1f} {target:7}"
        print(f"{label:55} {figures} {count_tokens(result.json):7}")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000)
    parser.add_argument("--years", type=int, default=3)
    options = parser.parse_args()
    with (
        TemporaryDirectory() as home,
        closing(Database.open(Settings(home=Path(home), database_url=None))) as opened,
    ):
        build(opened, options.people, options.years)
        raise SystemExit(not asyncio.run(measure(opened, options.people)))
