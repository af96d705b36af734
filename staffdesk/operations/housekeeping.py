"""What a server does once an hour. Any number of processes may do it at the same time."""

import asyncio
import logging
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from staffdesk.graph import Services
from staffdesk.persistence import conversations, owners, spending
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import chat, signin

logger = logging.getLogger(__name__)

_SECONDS = 3600
_EXPIRIES = (chat.tokens.c.expires_at, signin.invitations.c.expires_at, signin.attempts.c.until)


async def keep_house(services: Services) -> None:
    """Until it is cancelled."""
    database = services.database
    while True:
        now = services.now().astimezone(services.zone)
        try:
            if days := services.settings.retention_days:
                deleted = await delete_unused(database, now - timedelta(days))
                logger.info("Conversations deleted as unused for %d days: %d", days, deleted)
            await database.write(_drop_expired, now)
            await asyncio.to_thread(spending.by_day, database, now, spending.MOST_DAYS)
        except Exception:
            logger.exception("Housekeeping failed, and will be tried again")
        await asyncio.sleep(_SECONDS)


async def delete_unused(database: Database, since: datetime) -> int:
    """Each conversation in a transaction of its own, so that no turn waits long for the lock."""
    sessions = chat.sessions.c
    unused = select(sessions.employee_id, sessions.id).where(sessions.updated_at < since)

    def delete(connection: Connection, employee_id: str, session_id: str) -> bool:
        owners.lock(connection, employee_id, since)
        still = connection.execute(unused.where(sessions.id == session_id)).first() is not None
        if still:
            conversations.delete(connection, employee_id, session_id)
        return still

    found = await database.read(lambda connection: connection.execute(unused).all())
    return sum([await database.write(delete, *each) for each in found])


def _drop_expired(connection: Connection, now: datetime) -> None:
    for expiry in _EXPIRIES:
        connection.execute(expiry.table.delete().where(expiry <= now))
