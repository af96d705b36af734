"""Runs turns in tasks that the service owns. A listener may leave; the turn goes on."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from contextvars import Context as FreshContext
from datetime import timedelta
from time import monotonic

from langchain_core.messages import HumanMessage
from sqlalchemy import Connection

from staffdesk.errors import StaffdeskError, Unavailable
from staffdesk.graph import Context, Services, build_graph
from staffdesk.graph.admission import allowance, checked
from staffdesk.graph.events import Event, Failure, Meta, Token, tool_events
from staffdesk.graph.live import LiveTurn
from staffdesk.graph.state import TRANSIENT
from staffdesk.hr.records import Person
from staffdesk.operations.metrics import Metrics
from staffdesk.persistence import checkpoints, leases, rounds
from staffdesk.persistence.checkpointer import SqlCheckpointer
from staffdesk.persistence.messages import Message
from staffdesk.persistence.rounds import Admitted
from staffdesk.texts import language_of

logger = logging.getLogger(__name__)

_LEASE = timedelta(seconds=5)
_TICK_SECONDS = 0.5  # how soon a stop from another process is seen
_RENEWAL_SECONDS = 1.5
_GRACE_SECONDS = 1.5  # for the holder of a lapsed lease to show that it lives
_REPEAT_POLL_SECONDS = 0.2


class Turn:
    """A turn that was accepted. One listener may iterate over it for its events."""

    def __init__(self, conversation_id: str) -> None:
        self.conversation_id = conversation_id
        self.stop: Callable[[], None] = lambda: None
        """End this turn early, if it is still running here."""
        self._unread: list[Event] = []
        self._news = asyncio.Event()

    def emit(self, event: Event) -> None:
        self._unread.append(event)
        self._news.set()

    async def batches(self, ping_seconds: float = 60) -> AsyncIterator[list[Event]]:
        """Whatever has happened since the last batch; an empty one now and then during a wait."""
        loop = asyncio.get_running_loop()
        ping = loop.call_later(ping_seconds, self._news.set)
        try:
            while True:
                await self._news.wait()
                self._news.clear()
                batch, self._unread = self._unread, []
                if ping.when() <= loop.time() or not batch:
                    ping.cancel()
                    ping = loop.call_later(ping_seconds, self._news.set)
                yield batch
                if batch and isinstance(batch[-1], Meta):
                    return
        finally:
            ping.cancel()

    async def __aiter__(self) -> AsyncIterator[Event]:
        async for batch in self.batches():
            for event in batch:
                yield event


class Turns:
    def __init__(self, services: Services, metrics: Metrics) -> None:
        self._metrics = metrics
        self._services = services
        self._database = services.database
        saver = SqlCheckpointer(services.database, transient=TRANSIENT, of_conversations=True)
        self._graph = build_graph(services, saver)
        self._running: dict[asyncio.Task[None], LiveTurn] = {}
        self._heartbeat: asyncio.Task[None] | None = None
        self._closes_at: float | None = None

    async def start(
        self,
        person: Person,
        message: str,
        conversation_id: str | None = None,
        idempotency_key: str | None = None,
        admit: rounds.Admit = rounds.admit,
    ) -> Turn:
        """Commit the message and begin to answer it, or raise with nothing stored.

        This comes before the graph, because LangGraph loads a thread's checkpoint before any node
        could check whose it is, and saves it even if a node refuses the message.
        """
        settings = self._services.settings
        question = checked(settings, person.id, message, conversation_id, idempotency_key)

        def attempt(
            connection: Connection,
        ) -> tuple[Admitted | rounds.Repeated, Callable[[], None]]:
            # The time is read here, after any wait for the database, or the lease may be born old.
            result = admit(connection, question, allowance(settings), _LEASE, self._services.now())
            return result, self._services.recall.read_ahead(connection, person.id)

        while True:
            if self._closes_at is not None:
                raise Unavailable("shutting_down")
            try:
                result, tell_recall = await self._database.write(attempt)
            except leases.Lapsed as lapsed:
                await asyncio.sleep(_GRACE_SECONDS)
                await self._database.write(leases.take_back, lapsed)
                continue
            tell_recall()
            if isinstance(result, Admitted):
                return self._launch(person, result)
            if result.answer:
                return _replay(result.question, result.answer)
            await asyncio.sleep(_REPEAT_POLL_SECONDS)  # the first request is still being answered

    async def stop(self, employee_id: str, conversation_id: str) -> bool:
        """Whether a turn was running, in this process or another."""
        here = self.stop_here(employee_id, conversation_id)  # at once, even if the database is slow
        now = self._services.now()
        return here or await self._database.write(
            leases.request_stop, employee_id, conversation_id, now
        )

    def stop_here(self, employee_id: str, conversation_id: str) -> bool:
        theirs = [
            live
            for live in self._running.values()
            if (live.person.id, live.admitted.question.session_id) == (employee_id, conversation_id)
            and live.stored is None
        ]
        for live in theirs:
            live.stop.request()
        return bool(theirs)

    def wind_down(self) -> None:
        """Take no more turns. Those that outlast the limit are stopped, and keep what they have."""
        if self._closes_at is None:
            self._closes_at = monotonic() + self._services.settings.shutdown_seconds
            for live in self._running.values():
                _stop_at(self._closes_at, live)

    async def close(self) -> None:
        self.wind_down()
        while self._running:
            await asyncio.wait(self._running)
        if self._heartbeat:
            self._heartbeat.cancel()
            await asyncio.gather(self._heartbeat, return_exceptions=True)

    def _launch(self, person: Person, admitted: Admitted) -> Turn:
        turn = Turn(admitted.question.session_id)
        live = LiveTurn(person, admitted, self._metrics.watching(turn.emit))
        turn.stop = live.stop.request
        if self._closes_at is not None:  # while it was being admitted
            _stop_at(self._closes_at, live)
        task = asyncio.create_task(self._run(live))
        self._running[task] = live
        task.add_done_callback(self._running.pop)
        if self._heartbeat is None or self._heartbeat.done():
            self._heartbeat = asyncio.create_task(self._keep_leases(), context=FreshContext())
        return turn

    async def _run(self, live: LiveTurn) -> None:
        question = live.admitted.question
        try:
            async for _ in self._graph.astream(
                {"messages": [HumanMessage(question.content)]},
                {"configurable": {"thread_id": question.session_id}},
                context=Context(live.person.id, live),
                durability="exit",
                stream_mode=(),  # events go through `live`, and nobody reads the states
            ):
                pass
        except Exception as error:
            known = error if isinstance(error, StaffdeskError) else Unavailable("internal")
            # Only the type: an exception's text may quote a message.
            logger.warning("A turn ended with %s (%s)", known.code, type(error).__name__)
            if live.stored is None:  # otherwise only the checkpoint was lost, and is made again
                with suppress(StaffdeskError):  # if the database is away, the lease lapses
                    await self._database.write(_abandon, live.admitted)
                live.emit(Failure(known.code, known.message(language_of(question.content))))
        finally:
            live.emit(live.stored or Meta(question.session_id, question.id))

    async def _keep_leases(self) -> None:
        """One task for all turns, and only while there are any."""
        renewed = monotonic()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if not self._running:
                return
            lives = list(self._running.values())
            held = {live.admitted.lease: live.admitted.question.session_id for live in lives}
            with suppress(StaffdeskError):
                if (began := monotonic()) >= renewed + _RENEWAL_SECONDS:
                    await self._database.write(self._renew, held)
                    renewed = began
                wanted = await self._database.read(leases.still_wanted, held)
                for live in lives:
                    if live.admitted.lease not in wanted:
                        live.stop.request()

    def _renew(self, connection: Connection, held: dict[str, str]) -> None:
        leases.renew(connection, held, self._services.now() + _LEASE)


def _stop_at(deadline: float, live: LiveTurn) -> None:
    asyncio.get_running_loop().call_later(deadline - monotonic(), live.stop.request)


def _abandon(connection: Connection, turn: Admitted) -> None:
    """The checkpoint may be what failed, so the next turn starts from the rows."""
    leases.release(connection, turn.question.session_id, turn.lease)
    checkpoints.delete_thread(connection, turn.question.session_id)


def _replay(question: Message, answer: Message) -> Turn:
    turn = Turn(question.session_id)
    events = [
        event
        for used in answer.exchanges or ()
        for event in tool_events(used["name"], used["arguments"], used["result"])
    ]
    meta = Meta(question.session_id, question.id, answer.id, answer.status, replayed=True)
    for event in (*events, Token(answer.content), meta):
        turn.emit(event)
    return turn
