"""`/v1`. A completion is a turn like any other; only how it finds its conversation differs."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Header, Response
from fastapi.sse import EventSourceResponse, format_sse_event

from staffdesk.api.chat import PING_SECONDS, STREAM_HEADERS
from staffdesk.api.completions import side_tasks
from staffdesk.api.completions.asking import CompletionRequest
from staffdesk.api.completions.matching import admit_after
from staffdesk.api.completions.replies import Completion
from staffdesk.api.links import PageAddress
from staffdesk.api.requests import BoundedRoute, Service, SignedIn
from staffdesk.assistant import Assistant
from staffdesk.errors import NotFound
from staffdesk.graph.events import Event, Failure, Meta, Token
from staffdesk.llm.failures import ModelFailure
from staffdesk.texts import Language, language_of
from staffdesk.turns import Turn


class _WholeHistory(BoundedRoute):
    def limit(self, assistant: Assistant) -> int:
        return max(super().limit(assistant), 16 << 20)


router = APIRouter(prefix="/v1", tags=["OpenAI clients"], route_class=_WholeHistory)

_MODELS = {
    name: {"id": name, "object": "model", "created": 0, "owned_by": "staffdesk"}
    for name in ("staffdesk", side_tasks.MODEL)
}


@router.get("/models")
async def list_models(_person: SignedIn) -> dict[str, Any]:
    return {"object": "list", "data": list(_MODELS.values())}


@router.get("/models/{name}")
async def get_model(name: str, _person: SignedIn) -> dict[str, Any]:
    if name not in _MODELS:
        raise NotFound("no_such_route")
    return _MODELS[name]


@router.post(
    "/chat/completions",
    response_class=Response,
    responses={
        200: {"content": {"application/json": {}, "text/event-stream": {}}},
        502: {"description": "The model failed. The question is stored."},
    },
)
async def complete(
    asked: CompletionRequest,
    person: SignedIn,
    assistant: Service,
    address: PageAddress,
    idempotency_key: Annotated[str | None, Header(max_length=500)] = None,
) -> Response:
    """Answer the last message, in the stored conversation that the others match."""
    language, headers = language_of(asked.messages[-1].text[:2000]), dict(STREAM_HEADERS)
    if side_tasks.is_side_task(asked):
        turn = await _side_task(assistant, person.id, asked, language)
    else:
        history, question = asked.dialogue(assistant.settings.max_message_chars)
        admit = partial(admit_after, history)
        turn = await assistant.turns.start(person, question, None, idempotency_key, admit)
        headers["X-Conversation-Id"] = turn.conversation_id

    with_usage = bool(asked.stream_options and asked.stream_options.include_usage)
    created = int(assistant.services.now().timestamp())
    completion = Completion(asked.model, created, address, language, with_usage)
    if not asked.stream:
        return completion.whole([event async for event in turn], headers)
    batches = turn.batches(PING_SECONDS)
    first = await anext(batches)  # until then, a failure can still be an HTTP status
    if first and isinstance(first[0], Failure):
        return completion.whole(first, headers)

    async def stream() -> AsyncIterator[bytes]:
        try:
            yield completion.opening() + b"".join(map(completion.chunks, first))
            async for events in batches:
                yield b"".join(map(completion.chunks, events)) or format_sse_event(comment="ping")
        finally:
            turn.stop()  # hanging up is how these clients say "stop"

    return EventSourceResponse(stream(), headers=headers)


async def _side_task(
    assistant: Assistant, employee_id: str, asked: CompletionRequest, language: Language
) -> Turn:
    events: list[Event]
    try:
        reply, spent = await side_tasks.run(assistant, employee_id, asked)
        tokens = sum(s.prompt_tokens for s in spent), sum(s.completion_tokens for s in spent)
        meta = Meta("", 0, None, "cut_off" if reply.cut_off else "complete", *tokens)
        events = [Token(reply.text), meta]
    except ModelFailure as failure:
        events = [Failure(failure.code, failure.message(language)), Meta("", 0)]
    turn = Turn("")
    for event in events:
        turn.emit(event)
    return turn
