"""Runs a tool that blocks in a thread of its own, which may never come back.

In a shared pool, a few hung calls would take every thread, and keep the process from exiting.
"""

import asyncio
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, Tool

_AT_ONCE = 8  # of one tool's calls; those that were given up do not count


class Unblocked:
    def __init__(self, tool: BaseTool) -> None:
        self._tool = tool
        self._slots = asyncio.Semaphore(_AT_ONCE)
        if isinstance(tool, StructuredTool | Tool):
            self._blocks = tool.coroutine is None
        else:
            self._blocks = type(tool)._arun is BaseTool._arun

    async def __call__(self, arguments: dict[str, Any]) -> Any:
        if not self._blocks:
            return await self._tool.ainvoke(arguments)
        result = Future[Any]()
        result.set_running_or_notify_cancel()

        def run() -> None:
            try:
                result.set_result(self._tool.invoke(arguments))
            except Exception as error:
                result.set_exception(error)

        async with self._slots:
            Thread(target=copy_context().run, args=(run,), daemon=True).start()
            return await asyncio.wrap_future(result)
