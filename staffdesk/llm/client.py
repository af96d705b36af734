"""One call to a model: time limits, retries, the second model, and a record of every attempt."""

import asyncio
import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from time import monotonic

import orjson

from staffdesk.llm.backends import Backend
from staffdesk.llm.calls import Reply, Request
from staffdesk.llm.failures import ModelFailure, failure_of
from staffdesk.llm.incoming import Incoming
from staffdesk.llm.priority import RightOfWay
from staffdesk.llm.tokens import count_tokens
from staffdesk.persistence.usage import Spend

logger = logging.getLogger(__name__)

_ATTEMPTS = 4
_FIRST_WAIT_SECONDS = 0.4
_LONGEST_WAIT_SECONDS = 30  # a longer Retry-After is reported rather than waited out
_SLOW_FAILURE_SECONDS = 8
_REST_SECONDS = 60  # of a model that was slow to fail, while another can take its calls
_TRAILER_SECONDS = 3  # for the usage, which follows a finished reply
_CACHED_SHARE = Decimal("0.2")


@dataclass(frozen=True)
class Prices:
    """For a million tokens."""

    prompt: Decimal
    completion: Decimal

    def cost(self, prompt: int, cached: int, completion: int) -> Decimal:
        billed = prompt - cached + cached * _CACHED_SHARE
        return (billed * self.prompt + completion * self.completion) / 1_000_000


def _ignore(_news: object) -> None: ...


@dataclass(frozen=True)
class ModelClient:
    backends: Sequence[Backend]
    """The model, then any that take over when it is down."""
    timeout: float = 60
    """Seconds of silence before the reply starts; half as long once it has."""
    prices: Prices | None = None
    right_of_way: RightOfWay | None = None
    on_spend: Callable[[Spend], None] = _ignore
    _resting_until: dict[int, float] = field(default_factory=dict, init=False, repr=False)

    async def call(
        self, request: Request, spent: list[Spend], on_text: Callable[[str], None] = _ignore
    ) -> Reply:
        """A whole reply, or `ModelFailure`. Each attempt is added to `spent`, even if cancelled."""
        if self.right_of_way is None:
            return await self._call(request, spent, on_text)
        if request.purpose == "memory":
            return await self.right_of_way.behind(lambda: self._call(request, spent, on_text))
        with self.right_of_way.ahead():
            return await self._call(request, spent, on_text)

    async def _call(
        self, request: Request, spent: list[Spend], on_text: Callable[[str], None]
    ) -> Reply:
        began = monotonic()
        queue = sorted(self.backends, key=lambda b: self._resting_until.get(id(b), 0) > began)
        attempt = 0
        while True:
            attempt += 1
            watch = _Watch(self.timeout)
            incoming = Incoming(on_text, watch.progress, watch.finishing)
            try:
                return await self._attempt(queue[0], request, incoming, watch, spent)
            except ModelFailure as failure:
                if incoming.said and request.purpose == "chat":  # it would be said twice
                    raise
                if failure.code == "model_rejected" and request.schema:
                    request = replace(request, schema=None)  # not every server has a JSON mode
                    continue
                # Memory work has a backoff of its own, and a second model is better than a wait.
                attempts = 1 if request.purpose == "memory" else 2 if queue[1:] else _ATTEMPTS
                backoff = _FIRST_WAIT_SECONDS * 2 ** (attempt - 1) * random.uniform(1, 1.25)
                wait = max(backoff, failure.retry_after or 0)
                if failure.passing and attempt < attempts and wait <= _LONGEST_WAIT_SECONDS:
                    await asyncio.sleep(wait)
                elif queue[1:] and not failure.of_the_prompt:
                    if (
                        failure.code == "model_stalled"
                        or monotonic() > began + _SLOW_FAILURE_SECONDS
                    ):
                        self._resting_until[id(queue[0])] = monotonic() + _REST_SECONDS
                    queue, attempt = queue[1:], 0
                else:
                    raise

    async def _attempt(
        self,
        backend: Backend,
        request: Request,
        incoming: Incoming,
        watch: _Watch,
        spent: list[Spend],
    ) -> Reply:
        fault: str | None = "cancelled"
        try:
            await _receive(backend, request, incoming, watch)
            reply, fault = incoming.reply(), None
            return reply
        except Exception as error:
            failure = failure_of(error)
            fault = failure.code
            logger.warning(
                "A %s call failed: %s (%s)", request.purpose, fault, type(error).__name__
            )
            raise failure from None
        finally:
            tokens = incoming.usage or _estimate(request, incoming)
            spent.append(
                Spend(
                    request.purpose,
                    backend.name,
                    *tokens,
                    estimated=incoming.usage is None,
                    cost=self.prices.cost(*tokens) if self.prices else None,
                    latency_ms=watch.elapsed_ms(),
                    error=fault,
                )
            )
            self.on_spend(spent[-1])


class _Watch:
    """A deadline that moves on while the reply keeps coming."""

    def __init__(self, timeout: float) -> None:
        self.deadline = asyncio.timeout(timeout)
        self._now = asyncio.get_running_loop().time
        self._started = self._now()
        self._silence = timeout / 2
        self._move_at = 0.0

    def progress(self) -> None:
        now = self._now()
        if now >= self._move_at and not self.deadline.expired():  # not a new timer for each chunk
            self._move_at = now + self._silence / 10
            self.deadline.reschedule(self._move_at + self._silence)

    def finishing(self) -> None:
        if not self.deadline.expired():
            self._move_at = 0
            self.deadline.reschedule(self._now() + _TRAILER_SECONDS)

    def elapsed_ms(self) -> int:
        return round((self._now() - self._started) * 1000)


async def _receive(backend: Backend, request: Request, incoming: Incoming, watch: _Watch) -> None:
    """Once the model has finished, a connection that breaks or stays open costs only the usage."""
    try:
        async with watch.deadline:
            await backend.stream(request, incoming)
    except Exception as error:
        code = failure_of(error).code
        if incoming.finish_reason and code in ("model_stalled", "model_unreachable"):
            return
        if incoming.said and code == "model_unreachable":
            raise ModelFailure("model_cut_off") from None
        raise


def _estimate(request: Request, incoming: Incoming) -> tuple[int, int, int]:
    if not (written := incoming.written()):  # refused, so not billed
        return 0, 0, 0
    sent = orjson.dumps([request.tools, request.messages]).decode()
    return count_tokens(sent), 0, count_tokens(written)
