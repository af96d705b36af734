"""A LangGraph checkpointer on the product's own database, which keeps only the latest."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from sqlalchemy import Connection, Row

from staffdesk.persistence import checkpoints
from staffdesk.persistence.checkpoints import Key
from staffdesk.persistence.database import Database

_NAMES = {"thread_id": "thread_id", "namespace": "checkpoint_ns", "checkpoint_id": "checkpoint_id"}


class SqlCheckpointer(BaseCheckpointSaver[int]):
    """For asynchronous graphs.

    `keep` is the number of checkpoints kept for a thread. Channels named in `transient` are not
    saved. With `of_conversations`, a thread is saved only while the conversation of that id
    exists, so that a turn which outlives its conversation cannot bring it back.
    """

    def __init__(
        self,
        database: Database,
        *,
        keep: int = 1,
        transient: Collection[str] = (),
        of_conversations: bool = False,
    ) -> None:
        super().__init__()
        self._database = database
        self._keep = keep
        self._transient = transient
        self._of_conversations = of_conversations

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        key = {"namespace": "", **_key(config)}

        def read(connection: Connection) -> CheckpointTuple | None:
            if "checkpoint_id" in key:
                row = next(iter(checkpoints.matching(connection, key)), None)
            else:
                row = checkpoints.latest(connection, key)
            return None if row is None else self._tuple(connection, row)

        return await self._database.read(read)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,  # noqa: A002 (the base class names it)
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        def read(connection: Connection) -> list[CheckpointTuple]:
            older_than = get_checkpoint_id(before) if before else None
            rows = checkpoints.matching(connection, _key(config or {}), older_than)
            return [self._tuple(connection, row) for row in rows]

        wanted = (filter or {}).items()
        found = await self._database.read(read)
        for saved in [s for s in found if all(s.metadata.get(k) == v for k, v in wanted)][:limit]:
            yield saved

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        key = {"namespace": "", **_key(config), "checkpoint_id": checkpoint["id"]}
        lasting = {
            k: v for k, v in checkpoint["channel_values"].items() if k not in self._transient
        }
        saved = [
            {**checkpoint, "channel_values": lasting},
            get_checkpoint_metadata(config, metadata),
        ]
        values = {"parent_id": get_checkpoint_id(config), **self._encoded(saved)}

        def write(connection: Connection) -> None:
            if self._keep == 1 and checkpoints.overwrite_parent(connection, key, values):
                return
            if self._may_save(connection, key):
                checkpoints.put(connection, key, values, self._keep)

        await self._database.write(write)
        return _config(key)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        key = {"namespace": "", **_key(config)}
        rows = {
            WRITES_IDX_MAP.get(channel, position): {"channel": channel, **self._encoded(value)}
            for position, (channel, value) in enumerate(writes)
            if channel not in self._transient
        }

        def write(connection: Connection) -> None:
            if self._may_save(connection, key):
                checkpoints.put_writes(connection, key, task_id, rows)

        await self._database.write(write)

    async def adelete_thread(self, thread_id: str) -> None:
        await self._database.write(checkpoints.delete_thread, str(thread_id))

    def _may_save(self, connection: Connection, key: Key) -> bool:
        return not self._of_conversations or checkpoints.hold_conversation(
            connection, key["thread_id"]
        )

    def _encoded(self, value: object) -> dict[str, Any]:
        encoding, body = self.serde.dumps_typed(value)
        return {"encoding": encoding, "body": body}

    def _tuple(self, connection: Connection, row: Row[Any]) -> CheckpointTuple:
        key = {column: getattr(row, column) for column in _NAMES}
        checkpoint, metadata = self.serde.loads_typed((row.encoding, row.body))
        parent = _config({**key, "checkpoint_id": row.parent_id}) if row.parent_id else None
        pending = [
            (write.task_id, write.channel, self.serde.loads_typed((write.encoding, write.body)))
            for write in checkpoints.writes_of(connection, key)
        ]
        return CheckpointTuple(_config(key), checkpoint, metadata, parent, pending)


def _key(config: RunnableConfig) -> Key:
    given = config.get("configurable", {})
    return {column: str(given[n]) for column, n in _NAMES.items() if given.get(n) is not None}


def _config(key: Key) -> RunnableConfig:
    return {"configurable": {name: key[column] for column, name in _NAMES.items()}}
