"""What each model call cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlalchemy import Connection, bindparam

from staffdesk.persistence.tables.chat import owners, usage

_INSERT = usage.insert()
_COUNT = (
    owners.update()
    .where(owners.c.employee_id == bindparam("who"))
    .values(day_tokens=owners.c.day_tokens + bindparam("used"))
)


@dataclass(frozen=True)
class Spend:
    purpose: str
    model: str
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    estimated: bool
    cost: Decimal | None
    latency_ms: int
    error: str | None = None


def record(
    connection: Connection, employee_id: str, session_id: str, spent: Sequence[Spend], now: datetime
) -> None:
    """Also locks the owner's row, so call it first in a transaction."""
    used = sum(spend.prompt_tokens + spend.completion_tokens for spend in spent)
    connection.execute(_COUNT, {"who": employee_id, "used": used})
    shared = {"employee_id": employee_id, "session_id": session_id, "created_at": now}
    if spent:
        rows = [{**vars(spend), **shared, "success": spend.error is None} for spend in spent]
        connection.execute(_INSERT, rows)
