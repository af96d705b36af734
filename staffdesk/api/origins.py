"""CORS, for the origins that the operator has listed and no others."""

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send


class ListedOrigins:
    """The cookie is never allowed across origins: another front end brings a bearer token."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._guarded: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._guarded is None and scope["type"] == "http":  # settings come with the lifespan
            self._guarded = self._guard(scope["app"].state.assistant.settings.cors_origins)
        await (self._guarded or self._app)(scope, receive, send)

    def _guard(self, origins: str) -> ASGIApp:
        if not origins:
            return self._app
        return CORSMiddleware(
            self._app,
            allow_origins=[origin.strip().rstrip("/").lower() for origin in origins.split(",")],
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["X-Conversation-Id", "X-Request-Id", "Retry-After"],
        )
