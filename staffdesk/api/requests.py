"""What every route is given: the assistant, who is asking, their language, and a bounded body."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.types import Message

from staffdesk.assistant import Assistant
from staffdesk.errors import Forbidden, TooLarge, Unauthenticated
from staffdesk.hr.records import Person
from staffdesk.texts import Language

COOKIE = "staffdesk_session"

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _assistant(request: Request) -> Assistant:
    assistant: Assistant = request.app.state.assistant
    return assistant


Service = Annotated[Assistant, Depends(_assistant)]


async def from_own_page(request: Request) -> None:
    """Another site cannot add a header to a request that carries the cookie: CORS forbids it."""
    # The value counts, since the browsers inside Android apps send their own with everything.
    if request.headers.get("x-requested-with") != "staffdesk":
        raise Forbidden("cross_site")


async def _token(request: Request, given: _Bearer) -> str:
    if given:
        return given.credentials
    if COOKIE not in request.cookies:
        raise Unauthenticated("unauthenticated")
    if request.method not in ("GET", "HEAD"):
        await from_own_page(request)
    return request.cookies[COOKIE]


Token = Annotated[str, Depends(_token)]


async def _signed_in(request: Request, given: _Bearer) -> Person:
    assistant = await _assistant(request)
    return await assistant.authenticate(await _token(request, given))


SignedIn = Annotated[Person, Depends(_signed_in)]


async def hr_admin(person: SignedIn) -> Person:
    if not person.is_admin:
        raise Forbidden("admin_only")
    return person


Admin = Annotated[Person, Depends(hr_admin)]


async def language_of_reader(request: Request) -> Language:
    return "zh" if request.headers.get("accept-language", "").lower().startswith("zh") else "en"


Reading = Annotated[Language, Depends(language_of_reader)]


class BoundedRoute(APIRoute):
    """Refuses a large body before it is read. A route that takes files sets its own `limit`."""

    def limit(self, assistant: Assistant) -> int:
        return 12 * assistant.settings.max_message_chars + 4096  # an escaped emoji is 12 bytes

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def bounded(request: Request) -> Response:
            limit = self.limit(request.app.state.assistant)
            if int(request.headers.get("content-length", 0)) > limit:
                raise TooLarge("body_too_large", limit=limit)
            return await handle(Request(request.scope, _at_most(limit, request.receive)))

        return bounded


def _at_most(
    limit: int, receive: Callable[[], Awaitable[Message]]
) -> Callable[[], Awaitable[Message]]:
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise TooLarge("body_too_large", limit=limit)
        return message

    return counting
