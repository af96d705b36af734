"""Who has been let in, and with which password."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select, union
from sqlalchemy.exc import IntegrityError

from staffdesk.persistence.references import in_portions
from staffdesk.persistence.tables.chat import owners
from staffdesk.persistence.tables.signin import accounts


@dataclass(frozen=True)
class Account:
    password: str | None = None
    revoked_at: datetime | None = None


def get(connection: Connection, employee_id: str) -> Account:
    row = connection.execute(accounts.select().where(accounts.c.employee_id == employee_id)).first()
    return Account(row.password, row.revoked_at) if row else Account()


def lock(connection: Connection, employee_id: str) -> Account:
    """Opens it if need be. Whatever changes a person's credentials takes this first."""
    theirs = accounts.select().where(accounts.c.employee_id == employee_id)
    if row := connection.execute(theirs.with_for_update()).first():
        return Account(row.password, row.revoked_at)
    try:
        with connection.begin_nested():
            connection.execute(accounts.insert(), {"employee_id": employee_id})
    except IntegrityError:  # another process was first
        return lock(connection, employee_id)
    return Account()


def change(connection: Connection, employee_id: str, **values: str | datetime | None) -> None:
    lock(connection, employee_id)
    connection.execute(accounts.update().where(accounts.c.employee_id == employee_id), values)


def joined(connection: Connection, employee_ids: Collection[str]) -> set[str]:
    """Those of them who have ever had a credential, or sent a message."""
    found: set[str] = set()
    for ids in in_portions(employee_ids):
        columns = (accounts.c.employee_id, owners.c.employee_id)
        found.update(connection.scalars(union(*(select(c).where(c.in_(ids)) for c in columns))))
    return found
