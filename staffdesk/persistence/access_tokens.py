"""Bearer tokens. Only their hashes are stored, so a copy of the database signs nobody in."""

import secrets
from datetime import datetime, timedelta
from hashlib import sha256

from sqlalchemy import Connection, bindparam, select

from staffdesk.persistence import accounts
from staffdesk.persistence.tables.chat import tokens

PREFIX = "sd_"

_HOLDER = select(tokens.c.employee_id).where(
    tokens.c.digest == bindparam("digest"), tokens.c.expires_at > bindparam("now")
)


def issue(connection: Connection, employee_id: str, now: datetime, valid_for: timedelta) -> str:
    accounts.lock(connection, employee_id)
    theirs = tokens.c.employee_id == employee_id
    connection.execute(tokens.delete().where(theirs, tokens.c.expires_at <= now))
    token = PREFIX + secrets.token_urlsafe(32)
    row = {"digest": digest(token), "employee_id": employee_id, "expires_at": now + valid_for}
    connection.execute(tokens.insert(), row)
    return token


def holder(connection: Connection, token: str, now: datetime) -> str | None:
    return connection.scalars(_HOLDER, {"digest": digest(token), "now": now}).first()


def revoke(connection: Connection, token: str) -> None:
    connection.execute(tokens.delete().where(tokens.c.digest == digest(token)))


def revoke_all(connection: Connection, employee_id: str) -> int:
    return connection.execute(tokens.delete().where(tokens.c.employee_id == employee_id)).rowcount


def digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
