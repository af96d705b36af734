"""The caller's own conversations and their messages. Anyone else's is 404."""

from datetime import datetime
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query
from pydantic import AfterValidator, Field
from sqlalchemy import Connection

from staffdesk.api.requests import BoundedRoute, Service, SignedIn
from staffdesk.api.schemas import LARGEST_ID, Page, Schema, Text
from staffdesk.persistence import conversations, messages
from staffdesk.persistence.messages import Message, Role, Status

router = APIRouter(
    prefix="/assistant/conversations", tags=["conversations"], route_class=BoundedRoute
)

_LARGEST_PAGE = 500
Size = Annotated[int, Query(ge=1, description=f"A page holds at most {_LARGEST_PAGE}.")]


class Conversation(Schema):
    id: str
    title: str
    message_count: int
    running: bool = Field(description="A turn is being answered.")
    created_at: datetime
    updated_at: datetime


class ToolUse(Schema):
    name: str
    arguments: dict[str, Any]
    result: Any


class StoredMessage(Schema):
    id: int
    role: Role
    content: str
    round: int
    status: Status
    excluded: bool = Field(description="Kept in the history, but out of every prompt.")
    tools: list[ToolUse]
    created_at: datetime


class Renaming(Schema):
    title: Annotated[
        Text, Field(min_length=1, max_length=200, pattern=r"\S"), AfterValidator(str.strip)
    ]


class Stopped(Schema):
    stopped: bool = Field(description="False if no turn was running.")


@router.get("")
async def list_conversations(
    person: SignedIn,
    assistant: Service,
    size: Size = 100,
    cursor: Annotated[int, Query(ge=0, le=2**31)] = 0,
    q: Annotated[Text, Query(max_length=200, description="Words in a title or message.")] = "",
) -> Page[Conversation]:
    """The most recently used first."""
    size, now = min(size, _LARGEST_PAGE), assistant.services.now()
    found = await assistant.database.read(conversations.recent, person.id, size + 1, cursor, q)
    more = len(found) > size
    records = [_shown(conversation, now) for conversation in found[:size]]
    return Page(records=records, has_more=more, next_cursor=cursor + size if more else None)


@router.get("/{conversation_id}")
async def get_conversation(
    conversation_id: Text, person: SignedIn, assistant: Service
) -> Conversation:
    found = await assistant.database.read(conversations.get, person.id, conversation_id)
    return _shown(found, assistant.services.now())


@router.patch("/{conversation_id}")
async def rename_conversation(
    conversation_id: Text, change: Renaming, person: SignedIn, assistant: Service
) -> Conversation:
    write = assistant.database.write
    renamed = await write(conversations.rename, person.id, conversation_id, change.title)
    return _shown(renamed, assistant.services.now())


@router.delete("/{conversation_id}", status_code=204)
async def delete_conversation(conversation_id: Text, person: SignedIn, assistant: Service) -> None:
    """Also removes it from checkpoints, summaries, facts and recall."""
    await assistant.delete_conversation(person.id, conversation_id)


@router.post("/{conversation_id}/stop")
async def stop_turn(conversation_id: Text, person: SignedIn, assistant: Service) -> Stopped:
    """What was said so far is stored, marked `stopped`."""
    return Stopped(stopped=await assistant.turns.stop(person.id, conversation_id))


@router.get("/{conversation_id}/messages")
async def list_messages(
    conversation_id: Text,
    person: SignedIn,
    assistant: Service,
    size: Size = 50,
    before: Annotated[int | None, Query(ge=0, le=LARGEST_ID)] = None,
) -> Page[StoredMessage]:
    """The newest page first, each page in order of time. Pass `nextCursor` as `before`."""
    size = min(size, _LARGEST_PAGE)

    def read(connection: Connection) -> list[Message]:
        conversations.get(connection, person.id, conversation_id)
        return messages.page(connection, conversation_id, size + 1, before)

    found = await assistant.database.read(read)
    records, more = [_stored(message) for message in found[-size:]], len(found) > size
    return Page(records=records, has_more=more, next_cursor=records[0].id if more else None)


def _shown(conversation: conversations.Conversation, now: datetime) -> Conversation:
    return Conversation(**vars(conversation), running=conversation.running(now))


def _stored(message: Message) -> StoredMessage:
    tools = [
        ToolUse(name=used["name"], arguments=used["arguments"], result=orjson.loads(used["result"]))
        for used in message.exchanges or ()
    ]
    return StoredMessage(**vars(message), tools=tools)
