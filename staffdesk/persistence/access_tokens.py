"""Bearer tokens. Only their hashes are stored, so a copy of the database signs nobody in."""

import secrets
from datetime import datetime, timedelta
from hashlib import sha256

from sqlalchemy import Connection, bindparam, select

from staffdesk.persistence.tables.chat import tokens

_HOLDER = select(tokens.c.employee_id).where(
    tokens.c.digest == bindparam("digest"), tokens.c.expires_at > bindparam("now")
)


def issue(connection: Connection, employee_id: str, now: datetime, valid_for: timedelta) -> str:
    theirs = tokens.c.employee_id == employee_id
    connection.execute(tokens.delete().where(theirs, tokens.c.expires_at <= now))
    token = f"sd_{secrets.token_urlsafe(32)}"
    row = {"digest": _digest(token), "employee_id": employee_id, "expires_at": now + valid_for}
    connection.execute(tokens.insert(), row)
    return token


def holder(connection: Connection, token: str, now: datetime) -> str | None:
    return connection.scalars(_HOLDER, {"digest": _digest(token), "now": now}).first()


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()
