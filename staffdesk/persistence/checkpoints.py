"""The rows behind the checkpointer. Bodies are opaque here."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, bindparam, select

from staffdesk.persistence.tables.chat import checkpoint_writes, checkpoints, sessions

Key = Mapping[str, str]
"""`thread_id`, `namespace` and `checkpoint_id`, or as many of them as are known."""


def _in_thread(table: Table) -> Any:
    return (table.c.thread_id == bindparam("thread_id")) & (
        table.c.namespace == bindparam("namespace")
    )


_NEWEST_FIRST = checkpoints.c.checkpoint_id.desc()
_LATEST = select(checkpoints).where(_in_thread(checkpoints)).order_by(_NEWEST_FIRST).limit(1)
_IDS = select(checkpoints.c.checkpoint_id).where(_in_thread(checkpoints))
_WRITES = (
    select(checkpoint_writes)
    .where(_in_thread(checkpoint_writes))
    .where(checkpoint_writes.c.checkpoint_id == bindparam("checkpoint_id"))
    .order_by(checkpoint_writes.c.task_id, checkpoint_writes.c.position)
)
_DROP, _DROP_WRITES = (
    table.delete().where(_in_thread(table), table.c.checkpoint_id < bindparam("oldest"))
    for table in (checkpoints, checkpoint_writes)
)
_INSERT = checkpoints.insert()
_OVERWRITE = checkpoints.update().where(
    checkpoints.c.thread_id == bindparam("thread"),
    checkpoints.c.namespace == bindparam("within"),
    checkpoints.c.checkpoint_id == bindparam("old"),
)
_HOLD_CONVERSATION = select(sessions.c.id).where(sessions.c.id == bindparam("id")).with_for_update()


def latest(connection: Connection, key: Key) -> Row[Any] | None:
    return connection.execute(_LATEST, key).first()


def matching(connection: Connection, key: Key, before: str | None = None) -> Sequence[Row[Any]]:
    query = select(checkpoints).filter_by(**key).order_by(_NEWEST_FIRST)
    if before:
        query = query.where(checkpoints.c.checkpoint_id < before)
    return connection.execute(query).all()


def writes_of(connection: Connection, key: Key) -> Sequence[Row[Any]]:
    return connection.execute(_WRITES, key).all()


def hold_conversation(connection: Connection, thread_id: str) -> bool:
    """Whether it exists. If so, it cannot be deleted until this transaction ends."""
    return connection.scalar(_HOLD_CONVERSATION, {"id": thread_id}) is not None


def put(connection: Connection, key: Key, values: Mapping[str, Any], keep: int) -> None:
    ids = set(connection.scalars(_IDS, key))
    if key["checkpoint_id"] in ids:
        connection.execute(checkpoints.update().filter_by(**key).values(values))
    else:
        connection.execute(_INSERT, {**key, **values})
    newest = sorted(ids | {key["checkpoint_id"]}, reverse=True)
    if len(newest) > keep:
        for drop in (_DROP, _DROP_WRITES):
            connection.execute(drop, {**key, "oldest": newest[keep - 1]})


def overwrite_parent(connection: Connection, key: Key, values: Mapping[str, Any]) -> bool:
    """The short way to keep one checkpoint. False, with nothing changed, if the parent is gone."""
    parent = {"thread": key["thread_id"], "within": key["namespace"], "old": values["parent_id"]}
    new = {"checkpoint_id": key["checkpoint_id"], **values}
    if found := connection.execute(_OVERWRITE, parent | new).rowcount == 1:
        connection.execute(_DROP_WRITES, {**key, "oldest": key["checkpoint_id"]})
    return found


def put_writes(
    connection: Connection, key: Key, task_id: str, writes: Mapping[int, Mapping[str, Any]]
) -> None:
    """By position. An ordinary write stays as it first was; an error or interrupt is replaced."""
    task = {**key, "task_id": task_id}
    stored = set(connection.scalars(select(checkpoint_writes.c.position).filter_by(**task)))
    for position, values in writes.items():
        if position not in stored:
            connection.execute(checkpoint_writes.insert(), {**task, "position": position, **values})
        elif position < 0:
            this = checkpoint_writes.update().filter_by(**task, position=position)
            connection.execute(this.values(values))


def delete_thread(connection: Connection, thread_id: str) -> None:
    for table in (checkpoints, checkpoint_writes):
        connection.execute(table.delete().filter_by(thread_id=thread_id))
