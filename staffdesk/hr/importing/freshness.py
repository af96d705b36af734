"""How recent each kind of record is."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Connection, func, select

from staffdesk.hr.records import FILED_HERE
from staffdesk.persistence.tables import hr
from staffdesk.persistence.tables.importing import runs

# A step into each person's days, which is far quicker than reading all of them.
_LAST_DAY = select(func.max(hr.attendance.c.day)).filter_by(person_id=hr.people.c.id)
_REACHES = {
    "people": None,
    "attendance": select(func.max(_LAST_DAY.scalar_subquery())).select_from(hr.people),
    "overtime": select(func.max(hr.overtime_approvals.c.day)),
    "leave": select(func.max(hr.leave_requests.c.end)).where(
        hr.leave_requests.c.source != FILED_HERE
    ),
    "balances": select(func.max(hr.balances.c.as_of)),
    "pay": select(func.max(hr.payslips.c.month)),
    "policies": None,
}


@dataclass(frozen=True)
class Freshness:
    kind: str
    reaches: date | None
    """The last day on record; for pay, the first of the last month."""
    imported_at: datetime | None
    file: str | None


def freshness(connection: Connection) -> list[Freshness]:
    found = []
    for kind, reach in _REACHES.items():
        latest = select(runs.c.at, runs.c.file).where(runs.c.kind == kind)
        at, file = connection.execute(latest.order_by(runs.c.number.desc()).limit(1)).first() or (
            None,
            None,
        )
        found.append(Freshness(kind, None if reach is None else connection.scalar(reach), at, file))
    return found
