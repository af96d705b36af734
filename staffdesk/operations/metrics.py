"""Prometheus metrics. Every label value comes from a fixed set, never from a person or a model."""

import os
from collections.abc import Callable, Collection
from time import monotonic

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from sqlalchemy import Connection, func, select

from staffdesk.graph.events import Event, Meta, Token, ToolUsed
from staffdesk.persistence import backlog
from staffdesk.persistence.tables.chat import contexts
from staffdesk.persistence.usage import Spend

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""Where the workers of one server keep their counts. The library reads it when it is imported."""

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 180)
_RETAINED = select(func.sum(contexts.c.retention_kept), func.sum(contexts.c.retention_checked))


class Metrics:
    def __init__(self, tools: Collection[str]) -> None:
        self._known_tools = frozenset(tools)
        self._registry = own = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, namespace="staffdesk", registry=own)

        def seconds(name: str, meaning: str) -> Histogram:
            return Histogram(f"staffdesk_{name}_seconds", meaning, registry=own, buckets=_SECONDS)

        self._first_token = seconds("first_token", "From a stored message to its first token.")
        self._whole_turn = seconds("turn", "From a stored message to the end of its turn.")
        self._turns = counter("turns", "Turns, by how they ended.", "status")
        self._calls = counter("model_calls", "Attempts at a model call.", "purpose", "outcome")
        self._prompt = counter("prompt_tokens", "Tokens sent to a model.", "purpose")
        self._cached = counter("cached_tokens", "Prompt tokens that hit its cache.", "purpose")
        self._completion = counter("completion_tokens", "Tokens that it wrote.", "purpose")
        self._tool_calls = counter("tool_calls", "Tool calls in turns.", "tool")
        self._tool_errors = counter("tool_errors", "Those that failed or were refused.", "tool")
        for tool in tools:  # a series must exist at 0 for its first rise to show
            self._tool_errors.labels(tool)

    def watching(self, emit: Callable[[Event], None]) -> Callable[[Event], None]:
        """Passes on the events of one turn that begins now, and counts them."""
        began, silent = monotonic(), True

        def watch(event: Event) -> None:
            nonlocal silent
            emit(event)
            if isinstance(event, Token):
                if silent:
                    silent = False
                    self._first_token.observe(monotonic() - began)
            elif isinstance(event, ToolUsed):
                tool = event.name if event.name in self._known_tools else "unknown"
                self._tool_calls.labels(tool).inc()
                self._tool_errors.labels(tool).inc("error" in event.result)
            elif isinstance(event, Meta):
                self._whole_turn.observe(monotonic() - began)
                self._turns.labels(event.status).inc()

        return watch

    def count(self, spend: Spend) -> None:
        self._calls.labels(spend.purpose, spend.error or "ok").inc()
        self._prompt.labels(spend.purpose).inc(max(spend.prompt_tokens, 0))
        self._cached.labels(spend.purpose).inc(max(spend.cached_tokens, 0))
        self._completion.labels(spend.purpose).inc(max(spend.completion_tokens, 0))

    def exposition(self, connection: Connection) -> bytes:
        """The counts of all this server's workers, and two gauges of the whole database."""
        shared = SHARED_FOLDER in os.environ
        counts = MultiProcessCollector(None) if shared else self._registry  # type: ignore[no-untyped-call]
        return generate_latest(counts) + generate_latest(_Memory(connection))


class _Memory:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def collect(self) -> list[GaugeMetricFamily]:
        kept, checked = self._connection.execute(_RETAINED).one()
        return [
            GaugeMetricFamily(
                "staffdesk_memory_backlog",
                "Conversations with memory work queued or running.",
                backlog.size(self._connection),
            ),
            GaugeMetricFamily(
                "staffdesk_memory_retention_ratio",
                "The share of facts and decisions that summaries kept. NaN until one is checked.",
                float(kept / checked if checked else "nan"),
            ),
        ]
