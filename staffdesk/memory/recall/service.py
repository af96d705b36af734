"""Keeps each active employee's history in memory, in step with the database."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextvars import Context
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from langchain_core.embeddings import Embeddings
from sqlalchemy import Connection

from staffdesk.memory.recall.history import History
from staffdesk.memory.recall.passages import Passage, Query
from staffdesk.memory.recall.question import Question
from staffdesk.memory.recall.selection import is_idle, select
from staffdesk.memory.recall.vectors import Embedder, Vectors
from staffdesk.persistence.archive import Archived, lately_active, messages_after
from staffdesk.persistence.database import Database

_ON_THE_LOOP_TOKENS = 4000  # more than this is indexed in a thread
_EMPTY_BYTES = 9000


@dataclass
class _Copy:
    """What this process holds of one employee's messages."""

    erasures: int
    last_id: int = 0
    waiting: list[Archived] = field(default_factory=list)  # known, and not yet in `history`
    history: History = field(default_factory=History)
    vectors: Vectors = field(default_factory=Vectors)
    embedding: asyncio.Task[None] | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    nbytes: int = 0

    def receive(self, rows: Sequence[Archived]) -> None:
        self.waiting += [row for row in rows if row.id > self.last_id]
        self.last_id = max(self.last_id, rows[-1].id) if rows else self.last_id


class Recall:
    """Past `max_bytes`, the least recently active employees' indexes are dropped."""

    def __init__(
        self, database: Database, embeddings: Embeddings | None = None, max_bytes: int = 128 << 20
    ) -> None:
        self._database, self._max_bytes = database, max_bytes
        self._embedder = None if embeddings is None else Embedder(database, embeddings)
        self._copies: OrderedDict[str, _Copy] = OrderedDict()
        self._tasks: set[asyncio.Task[None]] = set()
        self.nbytes = 0

    async def search(self, query: Query) -> list[Passage]:
        """This employee's best earlier passages, best first, together within the budget."""
        if query.budget <= 0:
            return []
        copy = self._copy(query.employee_id, query.erasures)
        async with copy.lock:
            await self._catch_up(query.employee_id, copy, query.message_id)
            if is_idle(copy.history, query):
                return []
        question, vector = Question.read(query.text, query.now), None
        if self._embedder and copy.vectors.count and question.asks:
            vector = await self._embedder.question(question.text)
        async with copy.lock:
            pieces = len(copy.history.pieces)
            likeness = None if vector is None else copy.vectors.likeness(vector, pieces)
            return select(copy.history, query, question, likeness)

    def read_ahead(self, connection: Connection, employee_id: str) -> Callable[[], None]:
        """Read their new messages in a transaction that is open anyway, to save `search` a trip.

        Call the result on the event loop, once that transaction has committed. It is optional.
        """
        copy = self._copies.get(employee_id)
        if copy is None or not copy.last_id:  # a whole history would hold the transaction up
            return lambda: None
        return partial(copy.receive, messages_after(connection, employee_id, copy.last_id))

    async def warm(self, seconds: float = 0.5) -> None:
        """Index the employees who were active last, taking on no more after so many seconds."""
        deadline = monotonic() + seconds
        for employee_id, erasures in (await self._database.read(lately_active, 500)).items():
            if monotonic() < deadline:
                copy = self._copy(employee_id, erasures)
                async with copy.lock:
                    await self._catch_up(employee_id, copy, 1)

    async def settle(self) -> None:
        """Wait for the embeddings that are being made."""
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.settle()

    def _copy(self, employee_id: str, erasures: int) -> _Copy:
        if employee_id in self._copies and self._copies[employee_id].erasures < erasures:
            self._drop(employee_id)
        if employee_id not in self._copies:
            self._copies[employee_id] = _Copy(erasures)
        self._copies.move_to_end(employee_id)
        return self._copies[employee_id]

    async def _catch_up(self, employee_id: str, copy: _Copy, needed_id: int) -> None:
        if copy.last_id < needed_id:
            copy.receive(await self._database.read(messages_after, employee_id, copy.last_id))
        rows, copy.waiting = copy.waiting, []
        if sum(row.tokens + 20 for row in rows) <= _ON_THE_LOOP_TOKENS:
            copy.history.extend(rows)
        else:
            await _index_in_thread(copy.history, rows)
        self._weigh(employee_id, copy)
        idle = copy.embedding is None or copy.embedding.done()
        if self._embedder and idle and not self._embedder.resting:
            # A context of its own keeps these calls out of the turn's stream and trace.
            work = self._embed(self._embedder, employee_id, copy)
            copy.embedding = asyncio.create_task(work, context=Context())
            copy.embedding.add_done_callback(self._tasks.discard)
            self._tasks.add(copy.embedding)

    async def _embed(self, embedder: Embedder, employee_id: str, copy: _Copy) -> None:
        async with copy.lock:  # a thread may be halfway through a message
            pieces = list(copy.history.pieces)
        await embedder.fill(copy.vectors, pieces)
        self._weigh(employee_id, copy)

    def _weigh(self, employee_id: str, copy: _Copy) -> None:
        if self._copies.get(employee_id) is copy:
            size = _EMPTY_BYTES + copy.history.nbytes + copy.vectors.nbytes
            self.nbytes, copy.nbytes = self.nbytes + size - copy.nbytes, size
        while self.nbytes > self._max_bytes and len(self._copies) > 1:
            self._drop(next(iter(self._copies)))

    def _drop(self, employee_id: str) -> None:
        copy = self._copies.pop(employee_id)
        self.nbytes -= copy.nbytes
        if copy.embedding:
            copy.embedding.cancel()


async def _index_in_thread(history: History, rows: list[Archived]) -> None:
    def index() -> None:
        history.extend(rows)
        history.table()

    work = asyncio.get_running_loop().run_in_executor(None, index)
    try:
        await asyncio.shield(work)
    finally:
        await work  # a stopped turn keeps the lock until its thread has let go of the history
