"""The graphs that `langgraph.json` names, on the demo company in a database of their own.

Studio lets its user set any identity, so it never sees real records. It has its own checkpointer.
"""

import asyncio
from dataclasses import replace
from functools import cache
from threading import Lock

from staffdesk.assistant import Assistant
from staffdesk.graph.builder import ChatGraph, build_graph
from staffdesk.graph.compaction import CompactionGraph
from staffdesk.hr import demo
from staffdesk.settings import Settings

_DEFAULT_EMPLOYEE = "E001"
_starting = Lock()


async def assistant() -> ChatGraph:
    return (await asyncio.to_thread(_graphs))[0]


async def compaction() -> CompactionGraph:
    return (await asyncio.to_thread(_graphs))[1]


def _graphs() -> tuple[ChatGraph, CompactionGraph]:
    with _starting:
        return _build()


@cache
def _build() -> tuple[ChatGraph, CompactionGraph]:
    settings = Settings.load().apart("studio")
    if "memory_schedule" not in settings.model_fields_set:  # so that each level can be watched
        settings = settings.model_copy(update={"memory_schedule": "eager"})
    running = Assistant(settings)
    demo.fill(running.database, running.desk.company, running.services.now().date())
    services = replace(running.services, default_employee=_DEFAULT_EMPLOYEE)
    return build_graph(services), running.compaction
