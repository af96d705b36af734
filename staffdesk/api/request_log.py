"""Gives each request an id and one line in the log, and keeps its answer out of caches."""

import logging
import re
from random import getrandbits
from time import monotonic

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from staffdesk.operations.logs import request_id

logger = logging.getLogger(__name__)

_A_PROXYS_ID = re.compile(rb"[0-9a-fA-F-]{16,64}")


class RequestLog:
    """The line names the route's function. The address itself may hold a search or a key."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = next((value for name, value in scope["headers"] if name == b"x-request-id"), b"")
        own_id = given if _A_PROXYS_ID.fullmatch(given) else b"%016x" % getrandbits(64)
        request_id.set(own_id.decode())  # left set, for the server's own line about a crash
        began, status = monotonic(), 500

        async def marking(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], list(message.get("headers", ()))
                if not any(name == b"cache-control" for name, _ in headers):
                    headers.append((b"cache-control", b"no-store"))
                message["headers"] = [*headers, (b"x-request-id", own_id)]
            await send(message)

        try:
            await self._app(scope, receive, marking)
        finally:
            route = getattr(scope.get("route"), "name", None)
            if status >= 400 or route not in (None, "health", "metrics"):
                ms = round((monotonic() - began) * 1000)
                fields = {"method": scope["method"], "route": route, "status": status, "ms": ms}
                logger.info("request", extra={"fields": fields})
