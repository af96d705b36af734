"""How long the HR admin's and the manager's views take in a large company, over HTTP.

    python -m benchmarks.admin [--people 5000]

The company is that of `benchmarks.tools`, with a year of records, in teams of 50. Each person made
four model calls today and on each of the 29 days before. One in ten has a leave request pending:
five in each team, and all 50 in one.
"""

import argparse
import statistics
import time
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from benchmarks.tools import NOW, TEAM, build
from staffdesk.assistant import Assistant
from staffdesk.hr.leave import store
from staffdesk.hr.records import FILED_HERE, LeaveRequest
from staffdesk.persistence import access_tokens, usage
from staffdesk.persistence.database import Database
from staffdesk.server import create_app
from staffdesk.settings import Settings
from staffdesk.testing import ScriptedModel

RUNS = 20
ADMIN, MANAGER, SWAMPED_MANAGER = "E100", "P3", "P2"
VIEWS = (
    ("Usage, 30 days", ADMIN, "/admin/usage"),
    ("Usage, a year", ADMIN, "/admin/usage?days=366"),
    ("People, first page", ADMIN, "/admin/people"),
    ("People, a search", ADMIN, "/admin/people?q=员工12"),
    ("How recent the records are", ADMIN, "/admin/overview"),
    ("Inbox of a manager", MANAGER, "/assistant/approvals"),
    ("Inbox, the whole team waiting", SWAMPED_MANAGER, "/assistant/approvals"),
    ("Inbox of an HR admin", ADMIN, "/assistant/approvals"),
)


def add_activity(database: Database, people: int) -> None:
    call = usage.Spend("chat", "model", 2000, 1500, 80, False, None, 900)
    with database.writing() as connection:
        for back in reversed(range(30)):
            usage.record(connection, "P1", "", [call] * 4 * people, NOW - timedelta(back))
        for n in range(1, people):
            if n % 10 == 0 or f"P{(n - 1) // TEAM}" == SWAMPED_MANAGER:
                day = NOW.date() + timedelta(weeks=1 + n % 4, days=n % 5)
                request = LeaveRequest(
                    id=f"waiting-{n}",
                    person_id=f"P{n}",
                    source=FILED_HERE,
                    leave_type="annual",
                    start=day,
                    end=day,
                    status="pending",
                    filed_at=NOW,
                )
                store.add_request(connection, request, NOW)


def measure(settings: Settings, database: Database) -> None:
    app = create_app(partial(Assistant, settings, model=ScriptedModel(), clock=lambda: NOW))
    print(f"{'ms: median':>43} {'CPU':>6} {'records':>8}")
    with TestClient(app) as client:
        for label, who, address in VIEWS:
            with database.writing() as connection:
                token = access_tokens.issue(connection, who, NOW, timedelta(days=1))
            wall, cpu = [], []
            for _ in range(RUNS):
                began = time.perf_counter(), time.process_time()
                response = client.get(address, headers={"Authorization": f"Bearer {token}"})
                wall.append((time.perf_counter() - began[0]) * 1000)
                cpu.append((time.process_time() - began[1]) * 1000)
            records = len(response.raise_for_status().json().get("records", ()))
            figures = f"{statistics.median(wall):6.1f} {statistics.median(cpu):6.1f}"
            print(f"{label:36} {figures} {records:8}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000)
    size = parser.parse_args().people
    with TemporaryDirectory() as home:
        configured = Settings(home=Path(home), database_url=None)
        with closing(Database.open(configured)) as opened:
            build(opened, size, years=1)
            add_activity(opened, size)
            measure(configured, opened)
