"""Shares a model that serves one call at a time: a waiting employee goes ahead of memory work."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

_PAUSE_SECONDS = 0.5  # between the model calls of one turn, its tools run


class RightOfWay:
    def __init__(self) -> None:
        self._turns = 0
        self._clear = asyncio.Event()
        self._clear.set()
        self._one = asyncio.Lock()
        self._yielding: asyncio.Timeout | None = None

    @contextmanager
    def ahead(self) -> Iterator[None]:
        self._turns += 1
        self._clear.clear()
        if self._yielding and not self._yielding.expired():
            self._yielding.reschedule(0)
        try:
            yield
        finally:
            self._turns -= 1
            if not self._turns:
                self._clear.set()

    async def behind[T](self, call: Callable[[], Awaitable[T]]) -> T:
        """Run `call` when no turn needs the model, and start it over if one comes."""
        async with self._one:
            while True:
                await self._clear.wait()
                await asyncio.sleep(_PAUSE_SECONDS)
                if self._turns:
                    continue
                try:
                    async with asyncio.timeout(None) as self._yielding:
                        return await call()
                except TimeoutError:
                    continue
                finally:
                    self._yielding = None
