"""Answer from a company's own HR API instead of imported files.

The API here is an invented one. Change the paths and field names to yours, and test the result
with `staffdesk.hr.contract.SourceContract`. Then:

    client = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=10)
    assistant = staffdesk.Assistant(settings, source=OwnHrApi(client))
"""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import Any

import httpx

from staffdesk.errors import Unavailable
from staffdesk.hr.records import (
    AttendanceDay,
    LeaveRequest,
    OvertimeApproval,
    Payslip,
    Person,
    StatedBalance,
)

SOURCE = "hr-api"


class OwnHrApi:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client

    def person(self, person_id: str) -> Person | None:
        return next(iter(self._people(id=person_id)), None)

    def people_called(self, key_or_name: str) -> list[Person]:
        return self._people(email=key_or_name.lower()) or self._people(name=key_or_name)

    def search_people(self, text: str, limit: int) -> list[Person]:
        return self._people(q=text, status="active")[:limit]

    def reports(self, manager_ids: Collection[str]) -> list[Person]:
        return self._people(managerId=list(manager_ids))

    def attendance(
        self, person_ids: Collection[str], start: date, end: date
    ) -> list[AttendanceDay]:
        return [
            # What the API does not say stays None, and is never reported as zero.
            AttendanceDay(
                row["employeeId"],
                date.fromisoformat(row["date"]),
                SOURCE,
                first_in=row["in"],
                last_out=row["out"],
                late_count=int(row["lateMinutes"] > 0),
                late_minutes=row["lateMinutes"],
            )
            for row in self._get("/timesheets", employeeId=list(person_ids), start=start, end=end)
        ]

    def attendance_span(self, person_id: str) -> tuple[date, date] | None:
        days = [row.day for row in self.attendance([person_id], date.min, date.max)]
        return (min(days), max(days)) if days else None

    def overtime_approvals(
        self, person_ids: Collection[str], start: date, end: date
    ) -> list[OvertimeApproval]:
        return []  # this system keeps none, so the tool says that there is no data

    def leave_requests(
        self, person_ids: Collection[str], start: date, end: date
    ) -> list[LeaveRequest]:
        requests = (
            LeaveRequest(
                row["id"],
                row["employeeId"],
                SOURCE,
                row["type"],
                date.fromisoformat(row["from"]),
                date.fromisoformat(row["to"]),
                row["status"],
            )
            for row in self._get("/absences", employeeId=list(person_ids))
        )
        return [request for request in requests if request.start <= end and start <= request.end]

    def days_on_leave(self, person_id: str) -> list[AttendanceDay]:
        return []  # its timesheets show no leave: the requests tell the whole story

    def balances(self, person_id: str) -> list[StatedBalance]:
        return [
            StatedBalance(
                row["employeeId"],
                row["type"],
                date.fromisoformat(row["asOf"]),
                SOURCE,
                "days",
                Decimal(row["days"]),
            )
            for row in self._get("/balances", employeeId=person_id)
        ]

    def payslips(self, person_id: str) -> list[Payslip]:
        return [
            Payslip(
                row["employeeId"],
                date.fromisoformat(f"{row['period']}-01"),
                SOURCE,
                Decimal(row["gross"]),
                Decimal(row["net"]),
                tuple((name, Decimal(amount)) for name, amount in row["items"].items()),
            )
            for row in self._get("/payslips", employeeId=person_id)
        ]

    def _people(self, **filters: Any) -> list[Person]:
        return [
            Person(
                row["id"],
                row["name"],
                department=row["department"],
                email=row["email"],
                manager_id=row["managerId"],
                active=row["status"] == "active",
                is_admin="hr" in row["roles"],
            )
            for row in self._get("/employees", **filters)
        ]

    def _get(self, path: str, **filters: Any) -> list[dict[str, Any]]:
        if not all(filters.values()):
            return []  # an empty filter would drop out of the URL, and match everyone
        try:
            response = self._client.get(path, params=filters).raise_for_status()
        except httpx.HTTPError:
            raise Unavailable("hr_api_down", "The HR system cannot be reached.") from None
        return list(response.json(parse_float=Decimal))  # money is never a float
