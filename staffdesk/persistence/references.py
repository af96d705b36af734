"""Everything that is stored under a person's id, in whichever table."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import batched

from sqlalchemy import Column, Connection, case, delete, select, union, update

from staffdesk.persistence.tables import chat, every_table, signin

OWNS = ("person_id", "employee_id")
_MENTIONS = ("manager_id", "decided_by", "actor_id")
_PORTION = 250


def in_portions[T](items: Iterable[T]) -> list[tuple[T, ...]]:
    """Databases limit the parameters of one statement."""
    return list(batched(items, _PORTION, strict=False))


def in_use(connection: Connection) -> set[str]:
    """The ids of people who have ever been let in, or have begun a conversation."""
    ids = union(select(signin.accounts.c.employee_id), select(chat.sessions.c.employee_id))
    return set(connection.scalars(ids))


def repoint(connection: Connection, heirs: Mapping[str, str]) -> None:
    """Tokens, conversations and requests go on under each id's heir."""
    for column in _columns((*OWNS, *_MENTIONS)):
        table = column.table
        if table.primary_key.columns.keys() == [column.name]:  # one row a person
            present = set(connection.scalars(select(column)))
            for person_id in present & heirs.keys():
                if heirs[person_id] in present:
                    connection.execute(delete(table).where(column == person_id))
                present.add(heirs[person_id])
        for portion in in_portions(heirs):
            heir = case({person_id: heirs[person_id] for person_id in portion}, value=column)
            connection.execute(update(table).where(column.in_(portion)).values({column: heir}))
    # Servers hold copies of each employee's messages, which now lack the ones that came over.
    for portion in in_portions(heirs.values()):
        stale = update(chat.owners).where(chat.owners.c.employee_id.in_(portion))
        connection.execute(stale.values(erasures=chat.owners.c.erasures + 1))


def forget(connection: Connection, person_ids: Collection[str]) -> None:
    """Delete what these people own, so that none of it passes to a later bearer of the id."""
    for column in _columns(OWNS):
        connection.execute(delete(column.table).where(column.in_(person_ids)))


def _columns(names: Collection[str]) -> Iterator[Column[str]]:
    for table in reversed(every_table().sorted_tables):
        yield from (column for column in table.c if column.name in names)
