"""Runs due memory work off the request path. Any process may take any conversation."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context
from datetime import timedelta

from staffdesk.clock import Clock
from staffdesk.errors import StaffdeskError
from staffdesk.persistence import backlog
from staffdesk.persistence.database import Database

logger = logging.getLogger(__name__)

_CLAIM = timedelta(seconds=6)
_RENEW_SECONDS = 2
_SWEEP_SECONDS = 3
_LONGEST_BACKOFF_SECONDS = 60
_AT_ONCE = 16


class MemoryWorker:
    def __init__(
        self, database: Database, compact: Callable[[str], Awaitable[object]], clock: Clock
    ) -> None:
        self._database = database
        self._compact = compact
        self._clock = clock
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._running: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._sweeper: asyncio.Task[None] | None = None
        self._closed = False

    def start(self) -> None:
        """Also take up what a dead process left, and what is waiting to be tried again."""
        self._sweeper = asyncio.create_task(self._sweep(), context=Context())

    def wake(self, session_id: str) -> None:
        """Work on a conversation that is marked as due."""
        self._woken.add(session_id)
        if session_id not in self._running and not self._closed:
            # A fresh context, or LangGraph would stream the summary into the turn that woke it.
            task = asyncio.create_task(self._work(session_id), context=Context())
            self._running[session_id] = task

    async def idle(self) -> None:
        """Wait for the work that this process has begun, but not for retries."""
        while self._running:
            await asyncio.wait(self._running.values())

    async def close(self) -> None:
        """Unfinished work stays marked, for the next process."""
        self._closed = True
        tasks = [*self._running.values(), *filter(None, [self._sweeper])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _sweep(self) -> None:
        while True:
            with suppress(StaffdeskError):  # the database is away; the next sweep will do
                for session_id in await self._database.read(
                    backlog.ready, self._clock(), 4 * _AT_ONCE
                ):
                    self.wake(session_id)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _work(self, session_id: str) -> None:
        try:
            async with self._slots:
                while session_id in self._woken:
                    self._woken.discard(session_id)
                    await self._claim_and_compact(session_id)
        except StaffdeskError as error:
            logger.warning("Memory work is put off: %s", error.code)
        finally:
            del self._running[session_id]

    async def _claim_and_compact(self, session_id: str) -> None:
        write, now = self._database.write, self._clock()
        if (claimed := await write(backlog.claim, session_id, now, now + _CLAIM)) is None:
            return
        try:
            await self._compact_holding_claim(session_id)
        except Exception as error:
            cause = error.code if isinstance(error, StaffdeskError) else type(error).__name__
            logger.warning("Memory work failed, and will be tried again: %s", cause)
            wait = min(2**claimed.failures, _LONGEST_BACKOFF_SECONDS)
            await write(backlog.put_off, session_id, self._clock() + timedelta(seconds=wait), True)
            asyncio.get_running_loop().call_later(wait + 0.05, self.wake, session_id)
        else:
            if not await write(backlog.finish, session_id, claimed, self._clock()):
                self._woken.add(session_id)

    async def _compact_holding_claim(self, session_id: str) -> None:
        work = asyncio.ensure_future(self._compact(session_id))
        try:
            while not (await asyncio.wait([work], timeout=_RENEW_SECONDS))[0]:
                await self._database.write(backlog.put_off, session_id, self._clock() + _CLAIM)
            work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
