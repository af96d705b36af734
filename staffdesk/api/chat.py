"""The chat route. The response only listens to a turn that the service runs."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Response
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import Field
from starlette.types import Receive, Scope, Send

from staffdesk.api.requests import BoundedRoute, Service, SignedIn
from staffdesk.api.schemas import Schema, Text, camel
from staffdesk.graph.events import Action, Event, Failure, Meta, Token, ToolUsed
from staffdesk.tools.toolbox import compact_json
from staffdesk.turns import Turn

router = APIRouter(prefix="/assistant", tags=["chat"], route_class=BoundedRoute)

PING_SECONDS = 15  # so that a proxy does not close a stream while a slow model reads its prompt
STREAM_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class Listening(EventSourceResponse):
    """A turn goes on when its client leaves, so no task is spent on watching for that."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.stream_response(send)


class Asked(Schema):
    message: Text
    conversation_id: Text | int | None = Field(None, description="Absent or unknown: a new one.")


# Not a generator route, which would have sent its 200 before a message could be refused.
@router.post(
    "/chat", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}}
)
async def chat(
    asked: Asked,
    person: SignedIn,
    assistant: Service,
    idempotency_key: Annotated[str | None, Header(max_length=500)] = None,
) -> EventSourceResponse:
    """Ask a question. Events: `token` (raw text); `tool`, `action` and `error` (JSON); and last,
    one `meta`."""
    conversation_id = None if asked.conversation_id is None else str(asked.conversation_id)
    turn = await assistant.turns.start(person, asked.message, conversation_id, idempotency_key)
    headers = {"X-Conversation-Id": turn.conversation_id, **STREAM_HEADERS}
    return Listening(_stream(turn), headers=headers)


async def _stream(turn: Turn) -> AsyncIterator[bytes]:
    async for events in turn.batches(PING_SECONDS):
        yield b"".join(map(_encode, events)) or format_sse_event(comment="ping")


def _encode(event: Event) -> bytes:
    match event:
        case Token(text):
            return format_sse_event(event="token", data_str=text)
        case ToolUsed():
            name, data = "tool", vars(event)
        case Action(draft):
            name, data = "action", camel(draft)
        case Failure():
            name, data = "error", vars(event)
        case Meta():
            name, data = "meta", camel(vars(event))
    return format_sse_event(event=name, data_str=compact_json(data))
