"""The HTTP application: its lifespan and its routers."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from staffdesk.api import (
    admin,
    chat,
    completions,
    conversations,
    errors,
    health,
    leave,
    mcp,
    memory,
    metrics,
    page,
    signin,
    signin_sso,
)
from staffdesk.api.origins import ListedOrigins
from staffdesk.api.request_log import RequestLog
from staffdesk.api.shutdown import on_stop_signal
from staffdesk.assistant import Assistant
from staffdesk.operations.housekeeping import keep_house


def create_app(build: Callable[[], Assistant] = Assistant) -> FastAPI:
    """Pass `build` to serve an assistant with your own model, tools or HR source."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with build() as app.state.assistant:
            warming = asyncio.create_task(app.state.assistant.warm())
            chores = asyncio.create_task(keep_house(app.state.assistant.services))
            await asyncio.wait([warming], timeout=1)
            _collect_less()
            with on_stop_signal(app.state.assistant.turns.wind_down):
                yield
            warming.cancel()
            chores.cancel()

    app = FastAPI(
        title="staffdesk",
        version=version("staffdesk"),
        lifespan=lifespan,
        exception_handlers=errors.HANDLERS,
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        # FastAPI would hand exceptions' texts and rejected bodies to any OpenTelemetry exporter.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for area in (chat, conversations, memory, leave, completions, mcp, health, metrics):
        app.include_router(area.router)
    for area in (signin, signin_sso, admin):
        app.include_router(area.router)
    app.router.routes.extend(page.routes())  # last, so that no API request is matched against them
    app.add_middleware(ListedOrigins)
    app.add_middleware(RequestLog)
    return app


def _collect_less() -> None:
    """Or Python's collector walks every imported module several times a second under load."""
    gc.freeze()
    gc.set_threshold(20_000)
