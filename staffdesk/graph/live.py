"""How a running turn speaks to whoever is listening, and how it is told to stop."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message
from langgraph.runtime import Runtime

from staffdesk.graph.events import Event, Meta, Token
from staffdesk.graph.state import Context
from staffdesk.hr.records import Person
from staffdesk.persistence.rounds import Admitted


class Stop:
    def __init__(self) -> None:
        self.requested = False
        self._scope: asyncio.Timeout | None = None

    def request(self) -> None:
        self.requested = True
        if self._scope and not self._scope.expired():
            self._scope.reschedule(0)

    @asynccontextmanager
    async def cuts_short(self) -> AsyncIterator[None]:
        """A request cancels what runs inside, and the code after it goes on."""
        scope = self._scope = asyncio.timeout(0 if self.requested else None)
        try:
            async with scope:
                yield
        except TimeoutError:
            if not scope.expired():
                raise
        finally:
            self._scope = None


@dataclass
class LiveTurn:
    person: Person
    admitted: Admitted
    emit: Callable[[Event], None]
    stop: Stop = field(default_factory=Stop)
    stored: Meta | None = None
    """Set once the outcome is committed."""


def live_turn(runtime: Runtime[Context]) -> LiveTurn | None:
    live = runtime.context and runtime.context.live
    return live if isinstance(live, LiveTurn) else None


def token_sink(runtime: Runtime[Context], message_id: str) -> Callable[[str], object]:
    """The service's queue, or else LangGraph's `messages` stream, which Studio reads."""
    if live := live_turn(runtime):
        return lambda text: live.emit(Token(text))
    return lambda text: push_message(AIMessageChunk(content=text, id=message_id), state_key=None)
